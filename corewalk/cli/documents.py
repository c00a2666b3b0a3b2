"""`convert` and `score`."""

from typing import Annotated

import typer

from corewalk import metrics
from corewalk.cli import options, output
from corewalk.formats import dump, load


def convert_command(
    paths: options.Paths,
    to: options.To = "jsonl",
    out: options.Out = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
    mentions: options.Mentions = "auto",
) -> None:
    """Write documents in another format."""
    choice = options.ModelChoice()
    output.write_data(dump(choice.read(paths, format, encoding, mentions), format=to), to, out)
    choice.say_which_answered()


def score_command(
    key: Annotated[str, typer.Argument(help="The gold documents.")],
    response: Annotated[str, typer.Argument(help="A system's clusters for them.")],
    no_singletons: options.NoSingletons = False,
    as_json: options.AsJson = False,
    out: options.Out = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
) -> None:
    """Score a response against a key."""
    scores = metrics.score(
        load(key, format=format, encoding=encoding),
        load(response, format=format, encoding=encoding),
        singletons=not no_singletons,
    )
    if as_json:
        output.write_json(scores, out)
    else:
        output.write_report(output.score_table(scores), out)
