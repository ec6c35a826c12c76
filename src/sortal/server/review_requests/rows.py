"""The review page's requests about rows: one at a time, and in a table."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel

from sortal.annotation import listing
from sortal.annotation.cards import Card, card_of, next_card
from sortal.server.review_requests.common import Bench, Names, Open, done

router = APIRouter(prefix="/tables/{sitting}")


class AtRow(BaseModel):
    row: int
    only_random: bool = False


class Label(AtRow):
    categories: Names
    may_add: bool = False


class Selection(BaseModel):
    spans: list[tuple[int, int]]
    categories: Names | None = None
    may_add: bool = False


def _shown(card: Card | None) -> dict[str, Any] | None:
    return card and card._asdict() | {"row": card.row._asdict()}


@router.get("/card")
def card(table: Open, row: int | None = None, only_random: bool = False) -> Any:
    return {"card": _shown(next_card(table.project, only_random) if row is None else card_of(table.project, row))}


@router.post("/label")
def label(bench: Bench, table: Open, asked: Label) -> Any:
    message = table.project.label([asked.row], asked.categories, asked.may_add)
    return done(bench, message, card=_shown(next_card(table.project, asked.only_random)))


@router.post("/skip")
def skip(bench: Bench, table: Open, asked: AtRow) -> Any:
    message = table.project.skip(asked.row)
    return done(bench, message, card=_shown(next_card(table.project, asked.only_random)))


@router.post("/undo")
def undo(bench: Bench, table: Open) -> Any:
    message, row = table.project.undo()
    return done(bench, message, card=None if row is None else _shown(card_of(table.project, row)))


@router.post("/redo")
def redo(bench: Bench, table: Open) -> Any:
    return done(bench, table.project.redo())


@router.post("/listings")
def add_listing(table: Open, query: listing.Query) -> Any:
    number = table.listings.add(query)
    rows, fit = table.listings[number]
    return {"number": number, "count": len(rows), "fit": fit and fit.snapshot.revision}


@router.get("/listings/{number}")
def rows(table: Open, number: int, start: Annotated[int, Query(ge=0)], count: Annotated[int, Query(le=500)]) -> Any:
    return [row._asdict() for row in table.listings.page(number, start, start + count)]


@router.post("/listings/{number}/label")
def recode(bench: Bench, table: Open, number: int, asked: Selection) -> Any:
    chosen = table.listings[number].selected(asked.spans)
    return done(bench, table.project.label(chosen, asked.categories, asked.may_add))


@router.post("/listings/{number}/accept")
def accept(bench: Bench, table: Open, number: int, asked: Selection) -> Any:
    seen = table.listings[number]
    return done(bench, table.project.accept(seen.selected(asked.spans), seen.fit))


@router.get("/values")
def values(table: Open, column: str) -> Any:
    return {"values": table.listings.values(column)}
