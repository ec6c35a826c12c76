"""What the review page's requests share."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, Request
from pydantic import Field

from sortal import limits
from sortal.files import replacing
from sortal.jobs.labelling import Labelling
from sortal.jobs.workbench import Workbench

Name = Annotated[str, Field(max_length=1_000)]
Names = Annotated[list[Name], Field(max_length=limits.CATEGORIES)]


async def _workbench(request: Request) -> Workbench:
    return request.app.state.workbench


Bench = Annotated[Workbench, Depends(_workbench)]


async def _labelling(bench: Bench, sitting: str) -> Labelling:
    return bench.open_table(sitting)


Open = Annotated[Labelling, Depends(_labelling)]


def done(bench: Workbench, message: str, **more: Any) -> dict[str, Any]:
    """The answer to a change: what was done, and the new status."""
    return {"message": message, "status": bench.status(), **more}


async def save_body(request: Request, path: Path) -> None:
    with replacing(path) as temporary, temporary.open("wb") as file:
        async for block in request.stream():
            file.write(block)
