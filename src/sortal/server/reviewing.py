"""The review page's files, and who may ask for what."""

from pathlib import Path

from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.responses import JSONResponse

from sortal import limits
from sortal.jobs.workbench import Workbench
from sortal.server.hosting import new_app
from sortal.server.review_requests import codebook, results, rows, start

_PAGE = Path(__file__).with_name("review_page")
# Python would look these up in Windows' registry, where a script is often plain text, which no browser will run.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'; form-action 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


async def _refuse_other_sites(request: Request, response: Response) -> None:
    """A browser says in these headers whose page is asking. No page can forge them."""
    own = f"http://{request.headers.get('host')}"
    is_own = request.headers.get("sec-fetch-site", "none") in ("none", "same-origin")
    is_link = request.url.path.endswith("/") and request.headers.get("sec-fetch-dest") == "document"
    if request.headers.get("origin", own) != own or not (is_own or is_link):
        raise HTTPException(403, "This request came from another site's page. Use the review page itself.")
    response.headers.update(_HEADERS)


def review_app(workbench: Workbench, secret: str) -> FastAPI:
    app = new_app(
        secret=secret, body_limit=limits.UPLOAD_BYTES, openapi_url=None, dependencies=[Depends(_refuse_other_sites)]
    )
    app.state.workbench = workbench
    for requests in (start, rows, codebook, results):
        app.include_router(requests.router)
    files = {path.name: path for path in _PAGE.iterdir() if path.suffix in _TYPES}

    @app.get("/")
    @app.get("/page/{name}")
    def page_file(name: str = "index.html") -> Response:
        if name not in files:
            raise HTTPException(404, "The page has no such file.")
        return Response(files[name].read_bytes(), headers=_HEADERS, media_type=_TYPES[files[name].suffix])

    @app.exception_handler(OSError)
    def not_saved(_: Request, error: OSError) -> JSONResponse:
        return JSONResponse({"detail": f"Not saved: {error.strerror or error}. Mend that, and try again."}, 507)

    return app
