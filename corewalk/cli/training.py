"""`train` and `evaluate`, which take the same training options."""

import functools
import inspect
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from corewalk.cli import options, output
from corewalk.core.parallel import INTERRUPTED, end_workers
from corewalk.core.trace import Step
from corewalk.evaluation import evaluate
from corewalk.formats import load
from corewalk.models import Fit, TrainingOptions, train
from corewalk.models.fit import STOP_REASONS
from corewalk.models.options import CHOICES, HELP

Jobs = Annotated[int, typer.Option("--jobs", help="How many processes to use; -1 for every core.")]

_TYPES = {
    **dict.fromkeys(("model", "graph", "objective", "roots", "optimizer"), str),
    "features": str | None,
    "encoder": str | None,
    "one_stage": bool,
    "l2": float,
    "seed": int,
    "start": list[str] | None,
    "max_steps": int | None,
    "restarts": int,
}
_MOST_WEIGHTS_SHOWN = 30


def _with_training_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command a flag for each training option. It receives them as `**training`."""

    @functools.wraps(command)
    def run(**given: Any) -> None:
        if given["features"] is None:
            del given["features"]
        command(**given | {"start": options.parse_weights(given["start"], "--start") or None})

    flags = []
    for name, kind in _TYPES.items():
        metavar = {"start": "NAME=VALUE", "encoder": "NAME"}.get(
            name, "|".join(CHOICES.get(name, ()))
        ) or None
        flag = typer.Option("--" + name.replace("_", "-"), help=HELP[name], metavar=metavar)
        default = None if name == "features" else getattr(TrainingOptions, name)
        keyword = inspect.Parameter.KEYWORD_ONLY
        flags.append(inspect.Parameter(name, keyword, default=default, annotation=Annotated[kind, flag]))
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
    format: options.Format = None,
    encoding: options.Encoding = None,
    **training: Any,
) -> None:
    """Fit a model to gold clusters. Ctrl-C stops it and keeps the best weights so far."""
    documents = load(paths, format=format, encoding=encoding)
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
    output.write_report(output.score_table(evaluation.scores) + "\n" + "\n".join(lines) + "\n", out)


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
    return "\n".join([*lines, "", listed, saved, ""])
