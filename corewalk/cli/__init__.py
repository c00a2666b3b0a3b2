"""The `corewalk` command."""

import gc
import os
import sys
import warnings

import typer

from corewalk.cli import debug, documents, resolving, serve, training
from corewalk.cli.output import warn
from corewalk.core.exceptions import CorewalkError, CorewalkWarning

app = typer.Typer(
    help="Explore, train and debug two models of coreference.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("app")(serve.app_command)
app.command("convert")(documents.convert_command)
app.command("resolve")(resolving.resolve_command)
app.command("entities")(resolving.entities_command)
app.command("train")(training.train_command)
app.command("score")(documents.score_command)
app.command("evaluate")(training.evaluate_command)
app.command("explain")(debug.explain_command)
app.command("errors")(debug.errors_command)


def main(arguments: list[str] | None = None) -> None:
    """Run a command and exit: with 2 and one message where the input is bad."""
    # A corpus is millions of small objects and next to no cycles, so look for those less often.
    gc.set_threshold(50_000)
    with warnings.catch_warnings():
        warnings.simplefilter("always", CorewalkWarning)
        warnings.showwarning = lambda message, *_, **__: warn(str(message))
        try:
            app(arguments, prog_name="corewalk")
        except CorewalkError as error:
            print(error, file=sys.stderr)
            sys.exit(2)
        except BrokenPipeError:
            # The reader, such as `head`, has seen enough; Python would complain again on exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(1)
