"""`sortal review`: a local page for labelling the texts that help most."""

import gc
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from sortal.cli.console import say, summarise_sorting
from sortal.cli.options import Input, with_settings

if TYPE_CHECKING:
    from sortal.jobs.settings import Settings


@with_settings()
def command(
    path: Input,
    settings: "Settings",
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="Where to export. Your labels are kept beside it.")
    ],
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="By default, any free port.")] = 0,
) -> None:
    """Label the texts that help most, on a local page, while the classifier learns from you."""
    from sortal.jobs.labelling import Labelling
    from sortal.server.hosting import LOOPBACK, address_of, listen, run
    from sortal.server.reviewing import review_app

    with listen(LOOPBACK, port) as listener:
        labelling = Labelling(path, output, settings)
        say("Learning from the table...")
        with labelling:
            gc.freeze()  # a full collection over all that is loaded by now would hold up a key
            say(f"Each label is saved at once in {labelling.ledger.journal.path}. Ctrl-C exports and stops.")
            say(f"Open {address_of(listener)}")
            run(review_app(labelling), listener)
            if labelling.finish():
                say("Exporting...")
                if tally := labelling.export():
                    summarise_sorting(tally, output)
                else:
                    say(f"Wrote the labels to {output}. They are too few to sort the other rows.")
