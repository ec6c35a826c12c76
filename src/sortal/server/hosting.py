"""What sortal's servers share: limits on requests, errors as JSON, and listening under uvicorn."""

import hmac
import ipaddress
import secrets
import socket
from contextlib import suppress
from typing import Any

import uvicorn
from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import ValidationError
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sortal import limits
from sortal.errors import InputError, LimitError, SortalError

LOOPBACK = "127.0.0.1"


def new_app(*, local_only: bool = True, secret: str = "", body_limit: int | None = None, **settings: Any) -> FastAPI:
    """An application whose every refusal is `{"detail": one line}`. `settings` go to FastAPI.

    With a `secret`, every path lies under `/secret/`, and nothing is read of a request that lacks it.
    """
    app = FastAPI(**settings)
    app.add_middleware(_Guard, local_only=local_only, secret=secret, body_limit=body_limit)
    for kind in (SortalError, ValidationError, RequestValidationError):
        app.add_exception_handler(kind, _refuse)
    return app


def new_secret() -> str:
    return secrets.token_hex(16)


def is_loopback(host: str) -> bool:
    """Whether only this machine can reach `host`. Names are not looked up: what they point to can change."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def listen(host: str, port: int) -> socket.socket:
    """A socket that already queues connections. Port 0 takes any free port."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise InputError(f"Cannot listen on {host}, port {port}: {cause}. Choose another address or --port.") from error


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run(app: ASGIApp, listener: socket.socket, grace_seconds: int = 30) -> None:
    """Serve until Ctrl-C or SIGTERM, then give the requests in hand some time to finish."""
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, ws="none", timeout_graceful_shutdown=grace_seconds
    )
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


async def _refuse(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, ValidationError | RequestValidationError):
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))[:100] or "body"
        return JSONResponse({"detail": f"{place}: {first['msg']}."}, 413 if first["type"] == "too_long" else 422)
    return JSONResponse({"detail": str(error)}, 413 if isinstance(error, LimitError) else 400)


class _Guard:
    """Stops a body at the limit. If `local_only`, also refuses a web page that has pointed its own name at loopback."""

    def __init__(self, app: ASGIApp, local_only: bool, secret: str, body_limit: int | None) -> None:
        self.app, self.local_only, self.secret, self.body_limit = app, local_only, secret, body_limit

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers, received = Headers(scope=scope), 0
        host = headers.get("host", LOOPBACK)
        if self.local_only and not _names_loopback(host):
            detail = f"This server is for its own machine, but was called as {host[:100]!r}. Call it as localhost."
            return await JSONResponse({"detail": detail}, 403)(scope, receive, send)
        if self.secret:
            if not hmac.compare_digest(scope["path"][1:].partition("/")[0].encode(), self.secret.encode()):
                detail = (
                    "This address is not the whole one, or is from an earlier run. Open the one that sortal printed."
                )
                return await JSONResponse({"detail": detail}, 403)(scope, receive, send)
            scope = {**scope, "root_path": f"/{self.secret}"}
        limit = self.body_limit or limits.REQUEST_BYTES

        async def receive_within_limit() -> Message:
            nonlocal received
            _check_size(int(headers.get("content-length", 0)), limit)
            message = await receive()
            received += len(message.get("body", b""))
            _check_size(received, limit)
            return message

        await self.app(scope, receive_within_limit, send)


def _names_loopback(host_header: str) -> bool:
    return is_loopback(host_header[1:].partition("]")[0] if host_header[:1] == "[" else host_header.partition(":")[0])


def _check_size(size: int, limit: int) -> None:
    if size > limit:  # FastAPI lets no other kind of exception out of reading a body
        raise HTTPException(413, f"The request is over the limit of {limit:,} bytes. Send it in parts.")
