"""Merging two states of one workspace that two servers have each changed.

What only one side has changed is taken from that side. Where both have changed the same thing, both versions
stay. The other server's version keeps the name, because it is saved and still used under that name.
"""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import fields, replace
from typing import TypeVar

from corewalk.app.workspace.edited_model import EditedModel
from corewalk.app.workspace.job import AnyJob
from corewalk.app.workspace.jobs import TrainingRun
from corewalk.app.workspace.state import State, unused_name
from corewalk.models.corrections import Correction
from corewalk.text.document import Document

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")

_ABSENT = object()


def merged(base: State, ours: State, theirs: State) -> State:
    """`base` is the state that both sides started from. Returns `ours` itself if they changed nothing."""
    state = _with_models(_with_documents(ours, base, theirs), base, theirs)
    state = replace(
        state,
        decode=theirs.decode if ours.decode == base.decode else ours.decode,
        response=theirs.response
        if _response(ours) == _response(base) != _response(theirs)
        else ours.response,
        runs=_jobs(base.runs, ours.runs, theirs.runs, _request),
        evaluations=_jobs(base.evaluations, ours.evaluations, theirs.evaluations, lambda run: None),
    )
    is_same = all(getattr(state, each.name) == getattr(ours, each.name) for each in fields(State))
    return ours if is_same else state


def _three_way(
    base: Mapping[Key, Value],
    ours: Mapping[Key, Value],
    theirs: Mapping[Key, Value],
    content: Callable[[Value], object],
) -> tuple[dict[Key, Value], list[Key]]:
    """The merged values, and the keys that both sides changed. Such a key gets its value from `theirs`."""
    chosen, clashes = {}, []
    for key in {**ours, **theirs}:
        before, mine, other = (
            content(side[key]) if key in side else _ABSENT for side in (base, ours, theirs)
        )
        if other in (mine, before) or (mine != before and key not in theirs):
            side = ours
        else:
            side = theirs
            if mine != before and key in ours:
                clashes.append(key)
        if key in side:
            chosen[key] = side[key]
    return chosen, clashes


# A document, its pins and its corrections.
_Marked = tuple[Document, tuple[int, ...], tuple[Correction, ...]]


def _marked(state: State) -> dict[str, _Marked]:
    return {
        each.name: (each, state.pins.get(each.name, ()), state.corrections.get(each.name, ()))
        for each in state.documents
    }


def _with_documents(ours: State, base: State, theirs: State) -> State:
    own = _marked(ours)
    chosen, clashes = _three_way(_marked(base), own, _marked(theirs), lambda marked: marked)
    for name in clashes:
        document, *marks = own[name]
        if document == chosen[name][0] and not any(chosen[name][1:]):
            chosen[name] = own[name]
        elif document != chosen[name][0] or any(marks):
            copy = replace(document, name=unused_name(name, chosen))
            chosen[copy.name] = copy, *own[name][1:]
    return replace(
        ours,
        documents=tuple(document for document, _, _ in chosen.values()),
        pins={name: pins for name, (_, pins, _) in chosen.items() if pins},
        corrections={name: made for name, (_, _, made) in chosen.items() if made},
    )


def _with_models(ours: State, base: State, theirs: State) -> State:
    def content(edited: EditedModel) -> object:
        return edited.edits, edited.base.graph, edited.base.weights

    models, clashes = _three_way(base.models, ours.models, theirs.models, content)
    in_use, contested = _three_way(base.in_use, ours.in_use, theirs.in_use, lambda name: name)
    in_use |= {slot: ours.in_use[slot] for slot in contested}
    for slot, name in clashes:
        mine, other = ours.models[slot, name], models[slot, name]
        if not (other.changes or other.kept):
            models[slot, name] = mine
        elif mine.changes or mine.kept:
            copy = replace(mine, name=unused_name(name, {name for _, name in models}))
            models[copy.key] = copy
            if in_use.get(slot) == name:
                in_use[slot] = copy.name
    # One side may have dropped the model that the other side has chosen.
    for key in in_use.items() - models.keys():
        models[key] = ours.models.get(key) or theirs.models[key]
    return replace(ours, models=models, in_use=in_use)


def _jobs(
    base: Mapping[str, AnyJob],
    ours: Mapping[str, AnyJob],
    theirs: Mapping[str, AnyJob],
    content: Callable[[AnyJob], object],
) -> dict[str, AnyJob]:
    jobs, clashes = _three_way(base, ours, theirs, content)
    for name in clashes:
        jobs[unused_name(name, jobs)] = ours[name]
    for name, job in theirs.items():
        # We may hold an earlier copy of their job, saved as cut off while it was running. Take the result.
        if name in jobs and not jobs[name].running and jobs[name].result is None and job.result is not None:
            jobs[name] = job
    return jobs


def _request(run: TrainingRun) -> object:
    """Identifies a run by what was asked for, so that it is the same before and after it finishes."""
    return run.options.to_json(), [each.name for each in run.documents if each.has_gold]


def _response(state: State) -> object:
    return state.response and (state.response.name, state.response.clusters)
