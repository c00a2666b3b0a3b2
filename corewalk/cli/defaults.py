"""`fetch` and `default`, and the question that leads to the same choice."""

import sys
from typing import Annotated

import typer

from corewalk.cli import output
from corewalk.core.exceptions import CorewalkError, unknown_name
from corewalk.encoder import source
from corewalk.models import default
from corewalk.models.default import ACCURATE, DOWNLOAD_SIZE, QUICK

_QUESTION = (
    f"The model encoder is more accurate than rich, but slower. It is a download of {DOWNLOAD_SIZE}, once,\n"
    "and your text is sent nowhere. Download it, and make it the default?"
)
HINT = (
    "The model rich answered. For the more accurate model, run `corewalk fetch encoder` "
    f"({DOWNLOAD_SIZE}, once)."
)


def fetch_command(what: Annotated[str, typer.Argument(metavar="encoder", help="What to download.")]) -> None:
    """Download the encoder, and make it the default model."""
    if what != ACCURATE:
        raise unknown_name("download", what, [ACCURATE])
    source.fetch(source.DEFAULT)
    default.choose(ACCURATE)
    output.tell("The default model is now encoder. To go back, run `corewalk default rich`.")


def default_command(
    name: Annotated[str | None, typer.Argument(metavar="[rich|encoder]", help="The new default.")] = None,
) -> None:
    """Print or change the model that answers when you name none."""
    if name is None:
        output.write_report(f"{default.usable()}\n")
    elif name == ACCURATE:
        fetch_command(name)
    elif name == QUICK:
        default.choose(QUICK)
        output.tell("The default model is rich. To change that, run `corewalk fetch encoder`.")
    else:
        raise unknown_name("default model", name, [QUICK, ACCURATE])


def ask_once() -> None:
    """Offer the encoder to a person at a terminal who has not yet said yes or no."""
    streams = sys.stdin, sys.stdout, sys.stderr
    if default.chosen() is not None or not all(each is not None and each.isatty() for each in streams):
        return
    try:
        name = ACCURATE if typer.confirm(_QUESTION, err=True) else QUICK
    except typer.Abort:
        # Ctrl-C is no answer, and ends the command as it does at any other moment.
        raise KeyboardInterrupt from None
    try:
        # Recorded first, so that the question is not repeated if the download fails.
        default.choose(name)
        default_command(name)
    except CorewalkError as error:
        output.warn(str(error))
