"""The review page's requests about the codebook."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel

from sortal.annotation.themes import suggest_themes
from sortal.codebook import Category, Codebook
from sortal.jobs.uploads import plain_name
from sortal.server.review_requests.common import Bench, Name, Open, done, save_body

router = APIRouter(prefix="/tables/{sitting}")


class Entry(BaseModel):
    name: Name
    parent: str | None = None
    description: str = ""
    examples: list[str] = []
    always: list[str] = []

    def category(self) -> Category:
        return Category(**self.model_dump(include=set(Entry.model_fields)))


class NewCategories(BaseModel):
    categories: list[Entry]
    under: str | None = None


class Changed(Entry):
    path: str


class AtCategory(BaseModel):
    path: str
    target: str = ""


class Wanted(BaseModel):
    count: int | None = None
    under: str | None = None


@router.post("/themes")
def themes(table: Open, asked: Wanted) -> Any:
    return {"themes": suggest_themes(table.project, asked.count, asked.under)}


@router.post("/teacher")
def ask_teacher(bench: Bench, table: Open) -> Any:
    table.project.refitter.ask_teacher()
    return done(bench, "Asking the teacher")


@router.get("/codebook")
def codebook(table: Open) -> Any:
    return table.project.labels.categories.in_tree_order


@router.post("/codebook/add")
def add_categories(bench: Bench, table: Open, asked: NewCategories) -> Any:
    book = Codebook(entry.category() for entry in asked.categories)
    return done(bench, table.project.edit(lambda editor: editor.add(book, asked.under)))


@router.post("/codebook/load")
async def load_codebook(bench: Bench, table: Open, request: Request, name: str) -> Any:
    with TemporaryDirectory() as folder:
        await save_body(request, path := Path(folder, plain_name(name)))
        book = await run_in_threadpool(Codebook.read, path)
    return done(bench, table.project.edit(lambda editor: editor.add(book)))


@router.post("/codebook/change")
def change_category(bench: Bench, table: Open, asked: Changed) -> Any:
    return done(bench, table.project.edit(lambda editor: editor.change(asked.path, asked.category())))


@router.post("/codebook/merge")
def merge_categories(bench: Bench, table: Open, asked: AtCategory) -> Any:
    return done(bench, table.project.edit(lambda editor: editor.merge(asked.path, asked.target)))


@router.post("/codebook/remove")
def remove_category(bench: Bench, table: Open, asked: AtCategory) -> Any:
    return done(bench, table.project.edit(lambda editor: editor.remove(asked.path)))
