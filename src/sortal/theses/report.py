"""What a study hands back, and the folder that it is saved as."""

import re
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from sortal.files import StrPath, replacing
from sortal.reports.figures import Chart, figure_bytes
from sortal.reports.pages import Grid, Page


@dataclass(frozen=True)
class Report:
    results: pl.DataFrame  # every measurement
    page: Page
    headlines: list[Grid]  # the few tables to print in a terminal

    def save(self, folder: StrPath) -> Path:
        """Write `results.csv`, a PNG per chart and `index.html` into `folder`, and return the page's path."""
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(folder / "results.csv") as temporary:
            self.results.write_csv(temporary, float_precision=3)
        charts = [block for section in self.page.sections for block in section.blocks if isinstance(block, Chart)]
        for number, chart in enumerate(charts, 1):
            name = "-".join(re.findall(r"[a-z0-9]+", chart.title.lower())[:10])
            with replacing(folder / f"{number:02}-{name}.png") as temporary:
                temporary.write_bytes(figure_bytes(chart.figure, "png"))
        self.page.save(folder / "index.html")
        return folder / "index.html"
