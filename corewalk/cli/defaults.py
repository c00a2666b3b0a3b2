"""`fetch` and `default`, and the question that offers the encoder."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from corewalk.cli import output
from corewalk.core.exceptions import CorewalkError, unknown_name
from corewalk.encoder import source
from corewalk.formats import corpora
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


def fetch_command(
    what: Annotated[str, typer.Argument(metavar="encoder|litbank|gum", help="What to download.")],
    out: Annotated[
        str | None,
        typer.Option("--out", metavar="FOLDER", help="Where to put a corpus's folder. By default, here."),
    ] = None,
) -> None:
    """Download a labelled corpus; or the encoder, which then becomes the default model."""
    if what in corpora.CORPORA:
        _fetch_corpus(corpora.CORPORA[what], Path(out or "").expanduser() / what)
    elif what != ACCURATE:
        raise unknown_name("download", what, [ACCURATE, *corpora.CORPORA])
    elif out is not None:
        raise CorewalkError("the encoder goes to Hugging Face's cache; leave out --out, or set HF_HOME")
    else:
        _fetch_encoder()


def _fetch_corpus(corpus: corpora.Corpus, folder: Path) -> None:
    with output.progress(f"Downloading {corpus.name}") as advance:
        corpora.fetch(corpus, folder, advance)
    output.tell(f"The corpus is in {folder}. The documents to train on are in {folder / corpus.labelled}.")
    output.tell(corpus.credit)


def _fetch_encoder() -> None:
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
        _fetch_encoder()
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
