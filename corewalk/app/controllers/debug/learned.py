"""The roots that a training learned, and the ways to train again with one pinned or freed."""

from dataclasses import dataclass

from corewalk.app.controllers.debug.page import DebugPage
from corewalk.app.controllers.debug.state import TrainAgain
from corewalk.app.controllers.events import TrainLike
from corewalk.app.views.ranked import cluster_id
from corewalk.app.workspace import TrainingRun
from corewalk.debugging.learned_roots import LearnedRoot, RootCounts, on_other_graphs, ways_to_train
from corewalk.models import Fit


@dataclass(frozen=True)
class Clusters:
    """All `clusters`, those `listed` under the chosen flags, and the one `shown`, listed or not."""

    clusters: list[LearnedRoot]
    listed: list[LearnedRoot]
    shown: LearnedRoot | None


def walk_runs(page: DebugPage) -> tuple[dict[str, TrainingRun], str | None]:
    """The trainings of the walk model, and the name of the one that is shown."""
    runs = {name: run for name, run in page.workspace.state.runs.items() if _learns_roots(run)}
    return runs, page.state.run if page.state.run in runs else next(reversed(runs), None)


def _learns_roots(run: TrainingRun) -> bool:
    return run.options.model == "walk" and run.options.objective != "antecedent" and not run.options.corrected


def summary(page: DebugPage) -> dict[str, tuple[Fit, RootCounts]]:
    """The roots of each finished training of the walk model, by its name."""
    fits = {name: run.result for name, run in walk_runs(page)[0].items() if not run.running}
    return {name: (fit, page.count_roots(fit)) for name, fit in fits.items() if fit is not None}


def graphs_to_compare(page: DebugPage, fit: Fit) -> dict[str, TrainLike]:
    """An event to repeat this training, for each graph that no run has tried on its documents."""
    tried = {other.options.graph for other, _ in summary(page).values() if other.documents == fit.documents}
    others = on_other_graphs(fit)
    return {graph: TrainLike(fit, options) for graph, options in others.items() if graph not in tried}


def clusters_of(page: DebugPage, fit: Fit) -> Clusters:
    clusters = page.learned_roots(fit)
    listed = [cluster for cluster in clusters if set(page.state.flags) <= set(cluster.flags)]
    picked = (each for each in clusters if tuple(cluster_id(each, fit)) == page.state.cluster)
    return Clusters(clusters, listed, next(picked, next(iter(listed), None)))


def root_to_pin(page: DebugPage, cluster: LearnedRoot) -> int:
    if page.state.pin is not None and page.state.pin in cluster.members:
        return page.state.pin
    return cluster.learned if cluster.first_name is None else cluster.first_name


def ways_to_train_again(
    page: DebugPage, fit: Fit, cluster: LearnedRoot, mention: int
) -> dict[str, TrainAgain]:
    """Events by their names in `ways_to_train`. They pin the mention, or free it if this run pinned it.

    The other pins come from the workspace, so that a pin that was freed after this run stays free.
    """
    document, own, loaded = fit.documents[cluster.document], fit.options.pins or {}, page.workspace.documents
    pins = {
        each.name: list((page.workspace.state.pins if each in loaded else own).get(each.name, ()))
        for each in fit.documents
    }
    pinned = mention not in own.get(document.name, ())
    others = [other for other in pins[document.name] if other not in cluster.members]
    pins[document.name] = [*others, mention] if pinned else others
    return {
        way: TrainAgain(fit, options, document, mention, pinned)
        for way, options in ways_to_train(fit, pins).items()
    }
