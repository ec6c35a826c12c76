"""`sortal study`: the theses' experiments."""

import typer

app = typer.Typer(no_args_is_help=True, help="Run the experiments of the two theses, and write a page of results.")
