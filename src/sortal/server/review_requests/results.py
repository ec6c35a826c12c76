"""The review page's requests for quality, summaries and files."""

from typing import Any
from urllib.parse import quote

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from sortal.annotation import listing
from sortal.annotation.status import quality_of
from sortal.jobs.downloads import Download, download
from sortal.reports.summaries import Question
from sortal.server.review_requests.common import Bench, Open, done
from sortal.tables.dates import DateOrder

router = APIRouter(prefix="/tables/{sitting}")


class Asked(BaseModel):
    by: list[str] = Field([], max_length=2)
    sum: list[str] = []
    weight: str | None = None
    dates: DateOrder | None = None

    def question(self) -> Question:
        return Question(self.by, self.sum, self.weight, self.dates)


class Figure(BaseModel):
    breakdown: int = Field(ge=0)
    group: int
    category: str


@router.post("/summary")
def summary(table: Open, asked: Asked) -> Any:
    return table.results.shown(asked.question())


@router.post("/quotes")
def quotes(table: Open, asked: Figure) -> Any:
    rows, typical = table.results.behind(asked.breakdown, asked.group, asked.category)
    return {"quotes": typical, "count": len(rows), "listing": table.listings.keep(listing.Listing(rows, None))}


@router.get("/quality")
def quality(table: Open) -> Any:
    return quality_of(table.project)


@router.post("/export")
def export(bench: Bench, table: Open) -> Any:
    exported = table.export()
    what = (
        f"the sorted table to {exported.path}."
        if exported.tally
        else f"the labels to {exported.path}. Nothing can be sorted yet."
    )
    return done(bench, f"Exported {what} {exported.remark}".strip())


@router.post("/downloads/{kind}")
def take_away(table: Open, kind: Download, asked: Asked) -> Response:
    name, content = download(table, kind, asked.question())
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}", "Cache-Control": "no-store"}
    return Response(content, headers=headers, media_type="application/octet-stream")
