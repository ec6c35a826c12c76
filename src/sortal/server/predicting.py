"""The prediction server: one model behind `POST /predict`."""

import hmac
import re
from importlib.metadata import version
from typing import Annotated, Any

from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic_core import to_json

from sortal import limits
from sortal.errors import InputError, LimitError
from sortal.files import StrPath
from sortal.inference import Model
from sortal.jobs.serving import Served
from sortal.progress import log
from sortal.server.batching import LoopBatches, ThreadBatches
from sortal.server.hosting import address_of, is_loopback, listen, new_app, run
from sortal.server.schemas import Health, PredictRequest, PredictResponse, Refusal
from sortal.vectors.memory import recent

_SMALL_BODY = 16_000  # bytes; requests up to this size are answered together
_FEW_KEYS = 1_000
_STRING = rb'"(?:[^"\\]++|\\.)*+"'
_KNOWN_KEYS = "|".join(PredictRequest.model_fields).encode()
_UNKNOWN_KEY = re.compile(rb'(?:[^"]++|"(?:%b)"|%b(?!\s*+:))*+(%b)' % (_KNOWN_KEYS, _STRING, _STRING))
_REFUSALS = {
    401: "The bearer token is missing or wrong.",
    403: "A server with no token was called by a name that is not loopback.",
    413: "The request is past a limit.",
    422: "The body is not as described.",
}


def serve(model_file: StrPath, host: str, port: int, token: str | None) -> None:
    """Answer requests until interrupted."""
    if not token and not is_loopback(host):
        raise InputError(
            f"Other machines can reach {host!r}, so listening there needs a bearer token. "
            "Set SORTAL_TOKEN to a long random string, or leave out --host."
        )
    app = create_app(Model.load(model_file), token)
    recent.keep_few()
    with listen(host, port) as listener:
        log.info("Serving %s at %s/predict, described at /docs. Ctrl-C stops it.", model_file, address_of(listener))
        run(app, listener)


def create_app(model: Model, token: str | None = None) -> FastAPI:
    """The ASGI application. With a `token`, `/predict` needs it; without one, only calls to loopback are answered."""
    app = new_app(local_only=not token, title="sortal", version=version("sortal"), docs_url="/docs", redoc_url=None)
    for call in (model.answer, model.explain):  # so that no request waits for a compiler or a download
        call(["warm"])
    served = Served.of(model)
    batches = (ThreadBatches if model.encoder or model.tones else LoopBatches)(served.records)

    @app.post(
        "/predict",
        dependencies=[_requiring(token)] if token else [],
        response_model=PredictResponse,
        responses={status: {"model": Refusal, "description": why} for status, why in _REFUSALS.items()},
        openapi_extra={
            "requestBody": {
                "required": True,
                "content": {"application/json": {"schema": PredictRequest.model_json_schema()}},
            }
        },
    )
    async def predict(request: Request) -> Response:
        """Sort texts into the model's categories."""
        # Read here, not by FastAPI, which would take in the whole body before it looked at the token.
        body = await request.body()
        if len(body) <= _SMALL_BODY and not (asked := _parse(body)).explain:
            content = to_json({"predictions": await batches.answer(asked.texts)})
        else:
            content = await run_in_threadpool(_respond, served, body)
        return Response(content, media_type="application/json")

    @app.get("/health")
    async def health() -> Health:
        """Answers once the model is ready. Needs no token."""
        return {"status": "ok"}

    return app


def _requiring(token: str) -> Any:
    if not (token.isascii() and token.isprintable()) or " " in token:
        raise InputError("The token has a space or a character outside ASCII, which a header cannot carry. Remove it.")

    async def check(
        given: Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))],
    ) -> None:
        if not given or not hmac.compare_digest(given.credentials.encode(), token.encode()):
            detail = f"The token is {'wrong' if given else 'missing'}. Send the header `Authorization: Bearer TOKEN`."
            raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})

    return Depends(check)


def _up_to_unknown_key(body: bytes) -> bytes:
    """`body`, or a small one with its first unknown key: pydantic would build an error for each of a million."""
    found = _UNKNOWN_KEY.match(body) if body.count(b":") > _FEW_KEYS else None
    return b'{"texts": [], %b: 0}' % found[1] if found else body


def _parse(body: bytes) -> PredictRequest:
    request = PredictRequest.model_validate_json(_up_to_unknown_key(body))
    if request.explain and len(body) > limits.EXPLAIN_REQUEST_BYTES:
        raise LimitError(
            f"The request has {len(body):,} bytes, and the limit with `explain` is {limits.EXPLAIN_REQUEST_BYTES:,}. "
            "Send it in parts."
        )
    return request


def _respond(served: Served, body: bytes) -> bytes:
    request = _parse(body)
    return to_json({"predictions": served.records(request.texts, request.explain)})
