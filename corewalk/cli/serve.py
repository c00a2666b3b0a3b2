"""`corewalk app`: the same app as `streamlit run app.py`, from any folder, for one person or a class."""

import os
import re
import socket
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from corewalk.cli import options
from corewalk.core import machine
from corewalk.core.exceptions import CorewalkError
from corewalk.encoder import source
from corewalk.formats import load
from corewalk.formats.archives import files_in_folder
from corewalk.formats.files import read_bytes, read_text
from corewalk.text.document import Document

_HOST_HELP = (
    "Serve other machines at this address; 0.0.0.0 means all of this machine's addresses. Only people "
    "who have the printed link can join."
)
_CLASS_HELP = "With --host: name the class, so that its join link stays the same for any port and files."
_NO_TOKEN_HELP = "With --host: let in anybody who can reach the server. The limits per visitor still apply."
_ENCODER_HELP = "With --host: download the encoder, and use it for the texts that visitors load."


def app_command(
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PATH...]", help="Documents and exercises that every visitor gets."),
    ] = None,
    port: Annotated[int | None, typer.Option("--port", min=1, max=65535, help="By default, 8501.")] = None,
    host: Annotated[str | None, typer.Option("--host", metavar="ADDRESS", help=_HOST_HELP)] = None,
    class_name: Annotated[str | None, typer.Option("--class", metavar="NAME", help=_CLASS_HELP)] = None,
    no_token: Annotated[bool, typer.Option("--no-token", help=_NO_TOKEN_HELP)] = False,
    offer_encoder: Annotated[bool, typer.Option("--offer-encoder", help=_ENCODER_HELP)] = False,
    format: options.Format = None,
    encoding: options.Encoding = None,
) -> None:
    """Start the app, on 127.0.0.1 unless --host says otherwise."""
    settings = {"server.port": str(port)} if port else {}
    if host is not None:
        _require_own(host)
        settings["server.address"] = host
    for_a_class = {
        machine.CLASS: class_name,
        machine.NO_TOKEN: no_token,
        machine.OFFER_ENCODER: offer_encoder,
    }
    if host is None and any(for_a_class.values()):
        raise CorewalkError("--class, --no-token and --offer-encoder are for a class; give --host too")
    os.environ.update({name: str(value) for name, value in for_a_class.items() if value})
    if offer_encoder:
        source.offer_default()
    documents, exercise_files = _read(paths or (), format, encoding)

    from corewalk.app.controllers.learn.exercise import by_name
    from corewalk.app.hosting.classes import class_on
    from corewalk.app.hosting.store import STORE
    from corewalk.app.streamlit.internals import run_command
    from corewalk.app.workspace.samples import BUNDLE, as_own

    STORE.documents = [as_own(_without_path(document)) for document in documents]
    STORE.exercises = by_name({file: read_bytes(file) for file in exercise_files})
    STORE.first_path = os.path.abspath(paths[0]) if paths else ""
    if host is not None:
        machine.share()
        if port:
            # Write the token's file before the port opens, as a script may read it as soon as it can connect.
            class_on(port, STORE.first_path)
    run_command(["run", str(BUNDLE / "app.py"), *(f"--{name}={value}" for name, value in settings.items())])


def _require_own(host: str) -> None:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host or "\0", 0), family=family).close()
    except (OSError, TypeError) as error:
        raise CorewalkError(
            f"--host {host}: this machine has no such address; give one of its addresses, without a port, "
            "or 0.0.0.0 for all of them"
        ) from error


def _read(paths: Sequence[str], format: str | None, encoding: str | None) -> tuple[list[Document], list[str]]:
    """The documents, and the files that are exercises."""
    with_documents, exercises = [], []
    for path in paths:
        files = files_in_folder(path) if os.path.isdir(path) else [path]
        found = list(filter(_is_exercise, files))
        exercises += found
        with_documents += [path] if len(found) < len(files) or not found else []
    for file in exercises:
        warnings.filterwarnings("ignore", f"{re.escape(file)}.*skipped")
    return load(with_documents, format=format, encoding=encoding) if with_documents else [], exercises


def _is_exercise(path: str) -> bool:
    # Reading a pipe would use it up, and `load` has the message for a file that cannot be read.
    if path.lower().endswith(".json") and os.path.isfile(path):
        with suppress(CorewalkError):
            return bool(re.search(r'"format"\s*:\s*"corewalk-exercise"', read_text(path)))
    return False


def _without_path(document: Document) -> Document:
    name = Path(document.source).name
    return replace(
        document,
        source=name,
        warnings=tuple(each.replace(document.source, name) for each in document.warnings),
    )
