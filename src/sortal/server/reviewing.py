"""The review page, and the requests that it makes."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, FastAPI, HTTPException, Query, Request, Response
from fastapi.responses import FileResponse, JSONResponse
from pydantic import BaseModel, Field

from sortal import limits
from sortal.jobs.labelling import Card, Labelling
from sortal.server.hosting import new_app

_PAGE = Path(__file__).with_name("review_page")
_FILES = {"/": "index.html", "/review.css": "review.css", "/review.js": "review.js"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'; form-action 'none'",
    "Cache-Control": "no-store",
}


class RowRequest(BaseModel):
    row: int


class LabelRequest(RowRequest):
    categories: list[Annotated[str, Field(max_length=1_000)]] = Field(max_length=limits.CATEGORIES)


async def _refuse_other_sites(request: Request, response: Response) -> None:
    """A browser says in these headers whose page is asking. No page can forge them."""
    own = f"http://{request.headers.get('host')}"
    is_own = request.headers.get("sec-fetch-site", "none") in ("none", "same-origin")
    is_link = request.url.path == "/" and request.headers.get("sec-fetch-dest") == "document"
    if request.headers.get("origin", own) != own or not (is_own or is_link):
        raise HTTPException(403, "This request came from another site's page. Use the review page itself.")
    response.headers.update(_HEADERS)


def review_app(labelling: Labelling) -> FastAPI:
    app = new_app(openapi_url=None, dependencies=[Depends(_refuse_other_sites)])

    def shown(card: Card | None) -> dict[str, Any]:
        return {"card": card and card._asdict(), "progress": labelling.progress()}

    def page_file(request: Request) -> FileResponse:
        return FileResponse(_PAGE / _FILES[request.url.path], headers=_HEADERS)

    for path in _FILES:
        app.get(path)(page_file)

    @app.exception_handler(OSError)
    def not_saved(_: Request, error: OSError) -> JSONResponse:
        return JSONResponse({"detail": f"Not saved: {error.strerror}. Mend that, and try again."}, 507)

    @app.get("/card")
    def card(row: int | None = None) -> Any:
        return shown(labelling.next_card() if row is None else labelling.card(row))

    @app.get("/progress")
    def progress() -> Any:
        return labelling.progress()

    @app.get("/search")
    def search(query: Annotated[str, Query(max_length=200)]) -> Any:
        return labelling.search(query)

    @app.post("/label")
    def label(request: LabelRequest) -> Any:
        labelling.label(request.row, request.categories)
        return shown(labelling.next_card())

    @app.post("/skip")
    def skip(request: RowRequest) -> Any:
        labelling.skip(request.row)
        return shown(labelling.next_card())

    @app.post("/undo")
    def undo() -> Any:
        return shown(labelling.undo())

    @app.post("/export")
    def export() -> Any:
        return {"path": str(labelling.output), "sorted": labelling.export() is not None}

    return app
