"""The command line. Each command is the function `command`, or the group `app`, of the module with its name."""

import sys
from importlib import import_module

import typer

from sortal.errors import SortalError

COMMANDS = (
    "classify", "train", "predict", "explain", "evaluate", "review", "senses", "lookup", "features", "study", "serve"
)  # fmt: skip


def build_app(arguments: list[str]) -> typer.Typer:
    """The application, with only the named command in it if there is one: the rest would slow the start."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

    @app.callback()
    def sortal() -> None:
        """Sort texts into your own categories with few labels, or none."""

    for name in arguments[:1] if arguments and arguments[0] in COMMANDS else COMMANDS:
        module = import_module(f"sortal.cli.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command(name)(module.command)
    return app


def main() -> None:
    try:
        build_app(sys.argv[1:])(prog_name="sortal")
    except (SortalError, OSError) as error:
        sys.exit(f"sortal: {error}")
