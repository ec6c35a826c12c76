"""What sortal's servers share: limits on requests, errors as JSON, and listening under uvicorn."""

import ipaddress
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


def new_app(*, local_only: bool = True, **settings: Any) -> FastAPI:
    """An application whose every refusal is `{"detail": one line}`. `settings` go to FastAPI."""
    app = FastAPI(**settings)
    app.add_middleware(_Guard, local_only=local_only)
    for kind in (SortalError, ValidationError, RequestValidationError):
        app.add_exception_handler(kind, _refuse)
    return app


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


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Serve until Ctrl-C or SIGTERM, then finish the requests in hand."""
    config = uvicorn.Config(app, log_level="warning", access_log=False, ws="none", timeout_graceful_shutdown=30)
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

    def __init__(self, app: ASGIApp, local_only: bool) -> None:
        self.app, self.local_only = app, local_only

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers, received = Headers(scope=scope), 0
        host = headers.get("host", LOOPBACK)
        if self.local_only and not _names_loopback(host):
            detail = f"This server is for its own machine, but was called as {host[:100]!r}. Call it as localhost."
            return await JSONResponse({"detail": detail}, 403)(scope, receive, send)

        async def receive_within_limit() -> Message:
            nonlocal received
            _check_size(int(headers.get("content-length", 0)))
            message = await receive()
            received += len(message.get("body", b""))
            _check_size(received)
            return message

        await self.app(scope, receive_within_limit, send)


def _names_loopback(host_header: str) -> bool:
    return is_loopback(host_header[1:].partition("]")[0] if host_header[:1] == "[" else host_header.partition(":")[0])


def _check_size(size: int) -> None:
    if size > limits.REQUEST_BYTES:  # FastAPI lets no other kind of exception out of reading a body
        raise HTTPException(413, f"The request is over the limit of {limits.REQUEST_BYTES:,} bytes. Send it in parts.")
