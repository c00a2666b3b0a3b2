"""The commands of `corewalk`, by name."""

import typer

from corewalk.cli import debug, defaults, documents, lessons, resolving, serve, training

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
app.command("lessons")(lessons.lessons_command)
app.command("fetch")(defaults.fetch_command)
app.command("default")(defaults.default_command)
