"""`sortal serve`: answer HTTP requests with a saved model."""

from typing import Annotated

from typer import Option

from sortal.cli.options import ModelFile


def command(
    model: ModelFile,
    host: Annotated[str, Option(metavar="ADDRESS", help="Any but a loopback address needs a token.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 8000,
    token: Annotated[
        str | None,
        Option(
            envvar="SORTAL_TOKEN",
            metavar="SECRET",
            help="The bearer token that clients must send. Prefer the variable: other users can see a command line.",
        ),
    ] = None,
) -> None:
    """Answer HTTP requests with a saved model."""
    from sortal.server.predicting import serve

    serve(model, host, port, token)
