"""`corewalk app`: the same app as `streamlit run app.py`, from any folder."""

from typing import Annotated

import typer

from corewalk.cli import options
from corewalk.formats import load


def app_command(
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PATH...]", help="Documents to start with, before the samples."),
    ] = None,
    port: Annotated[int | None, typer.Option("--port", min=1, max=65535, help="By default, 8501.")] = None,
    format: options.Format = None,
) -> None:
    """Start the app on 127.0.0.1."""
    documents = load(paths, format=format) if paths else []

    from streamlit.web import cli

    from corewalk.ui.session import STORE
    from corewalk.workspace.samples import BUNDLE

    STORE.documents = documents
    cli.main(["run", str(BUNDLE / "app.py"), *(["--server.port", str(port)] if port else [])])
