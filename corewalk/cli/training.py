"""`train` and `evaluate`, which take the same training options."""

import functools
import inspect
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from corewalk.cli import options, output
from corewalk.core.exceptions import CorewalkError
from corewalk.core.parallel import INTERRUPTED, end_workers
from corewalk.core.trace import Step
from corewalk.evaluation import evaluate
from corewalk.formats import load
from corewalk.formats.files import read_bytes
from corewalk.models import Fit, TrainingOptions, train
from corewalk.models.correction_files import parse_corrections
from corewalk.models.fit import STOP_REASONS, TRY_LBFGS
from corewalk.models.options import CHOICES, HELP
from corewalk.models.preparation import Taught
from corewalk.text.document import Document

Jobs = Annotated[int, typer.Option("--jobs", help="How many processes to use; -1 for every core.")]

_TYPES = {
    **dict.fromkeys(
        ("start_from", "model", "graph", "objective", "roots", "optimizer", "features", "encoder"), str
    ),
    "one_stage": bool,
    "l2": float,
    "seed": int,
    "start": list[str],
    "max_steps": int,
    "restarts": int,
}
_METAVARS = {"start": "NAME=VALUE", "encoder": "NAME", "start_from": "FILE|basic|rich|encoder"}
_MOST_WEIGHTS_SHOWN = 30
_FEW_DOCUMENTS = 50
_FROM_ZERO = (
    "A model trained from zero on so few documents is usually worse than the shipped one on English. "
    "Add --from rich to train on from that model, and use `corewalk evaluate` to compare."
)


def _with_training_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command a flag for each training option. It receives those that were given, as `**training`."""

    @functools.wraps(command)
    def run(**given: Any) -> None:
        given["start"] = options.parse_weights(given["start"], "--start") or None
        command(**{name: value for name, value in given.items() if value is not None or name not in _TYPES})

    flags = []
    for name, kind in _TYPES.items():
        metavar = _METAVARS.get(name, "|".join(CHOICES.get(name, ()))) or None
        spelling = "--from" if name == "start_from" else "--" + name.replace("_", "-")
        # No flag has a default of its own, because --from changes the defaults.
        usual = (
            False if name in ("features", "objective", "l2", "one_stage") else getattr(TrainingOptions, name)
        )
        shown = usual is not None and usual is not False and str(usual)
        flag = typer.Option(spelling, help=HELP[name], metavar=metavar, show_default=shown)
        keyword = inspect.Parameter.KEYWORD_ONLY
        flags.append(inspect.Parameter(name, keyword, default=None, annotation=Annotated[kind | None, flag]))
    parameters = [*list(inspect.signature(command).parameters.values())[:-1], *flags]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


@_with_training_options
def train_command(
    paths: options.Paths,
    out: Annotated[
        str | None,
        typer.Option("--out", metavar="FILE", help="Save the model here.", callback=output.checked),
    ] = None,
    as_json: options.AsJson = False,
    jobs: Jobs = 1,
    credit: Annotated[
        list[str] | None, typer.Option("--credit", help="A line about the data, kept in the model file.")
    ] = None,
    corrections: Annotated[
        str | None,
        typer.Option(
            "--corrections",
            metavar="FILE",
            help="Learn from corrections that were saved in the app. By default, from the default model.",
        ),
    ] = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
    mentions: options.Mentions = "auto",
    **training: Any,
) -> None:
    """Fit a model to gold clusters or to corrections. Ctrl-C stops it and keeps the best weights so far."""
    documents: Sequence[Taught]
    if corrections is None:
        documents = load(paths, format=format, encoding=encoding)
    else:
        choice = options.ModelChoice(
            training.get("start_from"),
            training.get("model"),
            training.get("graph"),
            encoder=training.get("encoder"),
        )
        documents = _corrected(choice, choice.read(paths, format, encoding, mentions), corrections)
    with _no_workers_left(), output.progress("Computing features") as advance, _interruption():

        def hear(step: Step) -> bool:
            advance(description=f"{step.stage or 'Training'}: {step.objective:.6g}")
            return INTERRUPTED.is_set()

        def prepare(part: float) -> None:
            advance(part, description="Encoding, and training the heads")
            if INTERRUPTED.is_set():
                raise KeyboardInterrupt

        fit = train(documents, callback=hear, progress=prepare, jobs=jobs, credits=credit or (), **training)
    if out is not None:
        fit.model.save(out)
    if as_json:
        output.write_json(fit.to_json())
    else:
        output.write_report(_summary(fit, out))


@_with_training_options
def evaluate_command(
    paths: options.Paths,
    folds: Annotated[
        str,
        typer.Option("--folds", metavar="N|FILE", help="How many folds, or a file of each document's fold."),
    ],
    decode: options.Decode = "roots",
    no_singletons: options.NoSingletons = False,
    jobs: Jobs = 1,
    as_json: options.AsJson = False,
    out: options.Out = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
    **training: Any,
) -> None:
    """Cross-validate: for each fold, train on the other folds and score on that fold."""
    from corewalk.debugging.shipped import beside_shipped

    documents = load(paths, format=format, encoding=encoding)
    with _no_workers_left(), output.progress("Folds") as advance:
        evaluation = evaluate(
            documents,
            folds=int(folds) if folds.removeprefix("-").isdecimal() else folds,
            decode=decode,  # type: ignore[arg-type]
            singletons=not no_singletons,
            jobs=jobs,
            progress=advance,
            **training,
        )
    if as_json:
        output.write_json(evaluation.to_json(), out)
        return
    low, high = evaluation.interval
    lines = [f"95% interval of CoNLL F1: {100 * low:.2f} to {100 * high:.2f}"]
    for name, scores in evaluation.baselines.items():
        lines.append(f"baseline, {name.replace('_', ' ')}: {100 * scores['conll_f1']:.2f}")
    with output.progress("Scoring the shipped model") as advance:
        rival = beside_shipped(evaluation.counts_of(documents), evaluation.singletons, advance)
    if rival is not None:
        lines.append(rival.sentence)
    output.write_report(output.score_table(evaluation.scores) + "\n" + "\n".join(lines) + "\n", out)


def _corrected(choice: options.ModelChoice, documents: Sequence[Document], file: str) -> list[Taught]:
    """A resolution for each document that the file corrects. The other documents stay as they are."""
    corrected = parse_corrections(read_bytes(file), file, documents)
    taught: list[Taught] = []
    for document, model in zip(documents, choice.for_each(documents), strict=True):
        grown, made = corrected.get(document.name, (document, ()))
        taught.append(model.resolve(grown, corrections=made) if made else document)
    if not any(made for _, made in corrected.values()):
        raise CorewalkError(f"{file}: there are no corrections in it to learn from")
    return taught


@contextmanager
def _no_workers_left() -> Iterator[None]:
    """Workers do not receive Ctrl-C, so end them; an interrupted command must not wait for them."""
    try:
        yield
    except KeyboardInterrupt:
        end_workers()
        raise


@contextmanager
def _interruption() -> Iterator[None]:
    """The first Ctrl-C sets `INTERRUPTED`; a second one interrupts as usual."""

    def note(*_: object) -> None:
        INTERRUPTED.set()
        signal.signal(signal.SIGINT, previous)

    previous = signal.signal(signal.SIGINT, note)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
        INTERRUPTED.clear()


def _summary(fit: Fit, out: str | None) -> str:
    lines = [
        f"objective {fit.objective:.6f} after {fit.search.best.steps} steps",
        f"{fit.stop_reason}: {STOP_REASONS[fit.stop_reason]}",
    ]
    if fit.search.stopped and fit.options.restarts > 1:
        lines.append(f"{len(fit.search.finished)} of {fit.options.restarts} runs had finished")
    if fit.is_out_of_crossings:
        lines.append(TRY_LBFGS)
    if fit.search.regions is not None and fit.converged:
        lines.append(f"this is the global maximum of {fit.search.regions} regions")
    if joined := sum(run.joined is not None for run in fit.search.runs):
        runs, saved_steps = len(fit.search.runs), fit.search.steps_saved
        lines.append(f"{joined} of {runs} runs joined an earlier path, saving {saved_steps} steps")
    weights = list(fit.model.weights.items())
    heading = "weight"
    if len(weights) > _MOST_WEIGHTS_SHOWN:
        heading = f"largest of {len(weights)} weights"
        weights = sorted(weights, key=lambda entry: -abs(entry[1]))[:_MOST_WEIGHTS_SHOWN]
    listed = output.table([heading, "value"], [[name, f"{value:.4f}"] for name, value in weights])
    saved = f"saved to {out}" if out else "not saved: add --out FILE to keep the model"
    is_from_zero = fit.options.start_from is None and not fit.documents[0].is_bare
    hint = [_FROM_ZERO] if is_from_zero and len(fit.documents) < _FEW_DOCUMENTS else []
    return "\n".join([*lines, "", listed, saved, *hint, ""])
