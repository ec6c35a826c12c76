"""The review page's requests before a table is open."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Request

from sortal.jobs.uploads import Choices
from sortal.server.review_requests.common import Bench, save_body

router = APIRouter()


@router.get("/status")
def status(bench: Bench) -> Any:
    return bench.status()


@router.get("/uploads")
def uploads(bench: Bench) -> Any:
    return {"folder": str(bench.uploads.folder), "tables": [each.described() for each in bench.uploads.opened()]}


@router.post("/uploads")
async def upload(bench: Bench, request: Request, name: str) -> Any:
    upload, path = bench.receive(name)
    await save_body(request, path)
    return {"id": upload, "name": path.name}


@router.post("/uploads/{upload}/preview")
def preview(bench: Bench, upload: str, choices: Choices) -> Any:
    return bench.preview(upload, choices)


@router.post("/uploads/{upload}/open")
def open_upload(bench: Bench, upload: str, choices: Choices, continuing: Annotated[str | None, Body()] = None) -> Any:
    bench.open_upload(upload, choices, continuing)
    return {"status": bench.status()}


@router.post("/uploads/{upload}/remove")
def remove(bench: Bench, upload: str) -> Any:
    bench.remove_upload(upload)
    return {}


@router.post("/close")
def close(bench: Bench) -> Any:
    bench.close()
    return {"status": bench.status()}
