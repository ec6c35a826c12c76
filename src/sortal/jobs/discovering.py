"""Finding a table's themes, and writing them as a codebook."""

from typing import Any, NamedTuple

from sortal.codebook import Codebook
from sortal.discovery.themes import discover
from sortal.files import StrPath, keeping_earlier
from sortal.jobs.settings import Settings
from sortal.tables.writing import check_table_output


class Discovery(NamedTuple):
    themes: Codebook  # the new ones
    n_known: int
    n_rows: int


def discover_in_file(path: StrPath, output: StrPath | None, settings: Settings, **options: Any) -> Discovery:
    """Write the categories of `settings`, and then the themes that they lack, as one codebook for `classify`.

    People edit codebooks, so a file that `output` replaces is kept beside it. `options` go to `discover`.
    """
    check_table_output(output, [path])
    known, texts = settings.codebook, settings.read(path).texts
    themes = discover(texts, known=known, **settings.teaching, **options)
    with keeping_earlier(output):
        Codebook([*known, *themes]).save(output)
    return Discovery(themes, len(known), len(texts))
