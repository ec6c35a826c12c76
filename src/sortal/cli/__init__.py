"""The command line. Each command is the function `command`, or the group `app`, of the module with its name."""

import gc
import io
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Annotated

import typer

from sortal.cli.console import reporting, say
from sortal.cli.stopping import leave_now, stop_by_exception, stop_promptly
from sortal.errors import SortalError

COMMANDS = (
    "discover", "classify", "summary", "train", "predict", "explain", "evaluate", "review", "senses", "lookup",
    "features", "study", "serve",
)  # fmt: skip
_OLD_PROCESSOR = "Missing required CPU features"


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"sortal {version('sortal')}")
        raise typer.Exit


def build_app(arguments: list[str]) -> typer.Typer:
    """The application, with only the named command in it if there is one: the rest would slow the start."""
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["--help", "-h"]},
    )

    @app.callback()
    def sortal(
        version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
    ) -> None:
        """Sort texts into your own categories with few labels, or none."""
        if not {"--help", "-h"} & {*arguments} and arguments[0] != "summary":  # which can do without numba
            from sortal.kernels import on_first_compile

            on_first_compile(lambda: say("Compiling for this machine. Later runs will start much sooner."))

    named = [name for name in COMMANDS if [name] == arguments[:1]]
    for name in [] if arguments == ["--version"] else named or COMMANDS:
        module = import_module(f"sortal.cli.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command(name)(module.command)
    return app


def run(arguments: list[str]) -> int:
    """Run one command line and return its status: 1 for bad input, 2 for a mistake in the command itself."""
    try:
        with reporting():
            return build_app(arguments)(arguments, prog_name="sortal", standalone_mode=False) or 0
    except typer.TyperException as error:
        if message := error.format_message().strip():  # none if the help was shown in its place
            command = getattr(getattr(error, "ctx", None), "command_path", "sortal")
            say(f"sortal: {message} (see `{command} --help`)")
        return error.exit_code
    except SortalError as error:
        say(f"sortal: {error}")
    except OSError as error:
        say(f"sortal: {_describe(error)}")
    except MemoryError:
        say("sortal: Out of memory. Train on a sample of the rows, then sort them all with `sortal predict`.")
    except RuntimeWarning as warning:
        if not str(warning).startswith(_OLD_PROCESSOR):
            raise
        say('sortal: This processor lacks AVX2, which the usual polars needs. Run: pip install "polars[rtcompat]"')
    return 1


def _describe(error: OSError) -> str:
    if error.filename is None or not error.strerror:
        return str(error)
    advice = " Check the name and the folder." if isinstance(error, FileNotFoundError) else ""
    return f"{error.filename}: {error.strerror}.{advice}"


@contextmanager
def _quick_start(command: list[str]) -> Iterator[None]:
    """Spare a short run a third of its time."""
    gc.set_threshold(200_000)  # imports make many objects, and no garbage
    hide_scipy = command in (["predict"], ["explain"]) and "scipy" not in sys.modules
    if hide_scipy:  # numba imports it just to see whether it is there
        sys.modules["scipy"] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        if hide_scipy:
            del sys.modules["scipy"]
        gc.freeze()  # nor need they be searched on the way out


def main() -> None:
    stop_by_exception()
    if sys.argv[1:2] not in (["review"], ["serve"]):  # on Ctrl-C these have work to finish
        stop_promptly()
    warnings.filterwarnings("error", _OLD_PROCESSOR, RuntimeWarning)  # polars warns, and then crashes
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with _quick_start(sys.argv[1:2]):
            status = run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = 130
    except OSError:  # standard output is closed or full, and Python would complain of it again on the way out
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 1
    if status == 130:
        leave_now(status)
    sys.exit(status)
