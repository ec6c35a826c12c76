"""sortal over HTTP. Every module here needs the `server` extra."""

from sortal.errors import needs_extra

with needs_extra("server"):
    import fastapi  # noqa: F401
    import uvicorn  # noqa: F401
