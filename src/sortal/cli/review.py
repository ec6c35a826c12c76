"""`sortal review`: a local page for the whole job, from a file to its summary."""

import gc
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from sortal.cli.console import say, summarise_sorting
from sortal.cli.options import with_settings

if TYPE_CHECKING:
    from sortal.jobs.labelling import Labelling
    from sortal.jobs.settings import Settings


@with_settings()
def command(
    settings: "Settings",
    path: Annotated[
        str | None, Argument(metavar="[INPUT]", help="A table of texts. Without one, the page asks for it.")
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Where to export, and keep your labels. Default: beside INPUT."),
    ] = None,
    folder: Annotated[
        Path | None, Option(metavar="PATH", help="Where to keep the files that the page takes, with their labels.")
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="By default, any free port.")] = 0,
    browser: Annotated[
        bool | None, Option(help="Open the page in your browser. That is the default if there is no INPUT.")
    ] = None,
) -> None:
    """Build a codebook, label rows and see the results on a local page, while the classifier learns from you."""
    if output and not path:
        raise BadParameter("it needs an INPUT. Without one, download the table from the page.", param_hint="--output")
    from sortal.jobs.uploads import Uploads
    from sortal.jobs.workbench import Workbench
    from sortal.server.browser import opened_in_browser
    from sortal.server.hosting import LOOPBACK, address_of, listen, new_secret, run
    from sortal.server.reviewing import review_app

    with listen(LOOPBACK, port) as listener, Workbench(settings, Uploads(folder)) as workbench:
        if path:
            journal = workbench.open_file(path, output).project.labels.journal
            say(f"Each change is saved at once in {journal.path}. Ctrl-C exports and stops.")
        else:
            say(f"Each change is saved at once under {workbench.uploads.folder}. Ctrl-C stops.")
        app = review_app(workbench, secret := new_secret())
        gc.freeze()  # a full collection over all that is loaded by now would hold up a key
        say(f"Open {(address := f'{address_of(listener)}/{secret}/')}")
        with opened_in_browser(address) if (not path if browser is None else browser) else nullcontext():
            run(app, listener, grace_seconds=1)
        if path and workbench.labelling:
            _finish(workbench.labelling)


def _finish(labelling: "Labelling") -> None:
    if not labelling.is_export_due:
        return
    say("Exporting... Your labels are saved already, and another Ctrl-C stops at once.")
    done = labelling.export()
    if done.remark:
        say(done.remark)
    if done.tally:
        summarise_sorting(done.tally, done.path)
    else:
        say(f"Wrote the labels to {done.path}. {labelling.project.refitter.notice}")
