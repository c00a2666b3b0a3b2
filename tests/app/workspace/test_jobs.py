"""Jobs take turns, and one visitor's stop, fault or size touches nobody else."""

import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from types import SimpleNamespace

import psutil
import pytest

import corewalk
from corewalk.app.controllers.data import DataPage, LoadFiles
from corewalk.app.controllers.debug import errors, mention
from corewalk.app.controllers.debug.page import DebugPage
from corewalk.app.controllers.explore import ExplorePage
from corewalk.app.workspace import Job, Workspace, job, queues, worker
from corewalk.app.workspace.jobs import SearchRun
from corewalk.app.workspace.queues import Queue
from corewalk.app.workspace.worker import Reporter
from corewalk.core.exceptions import CorewalkError
from corewalk.core.progress import StoppedError
from corewalk.models import Model, TrainingOptions
from corewalk.regions.search import RegionSearch
from tests.app.controllers.support import act, new_tab
from tests.support import SAMPLES

UNWATCHED = Reporter(lambda report: None, lambda: False)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Held(Job):
    """It keeps its seat until it is let go."""

    def __init__(self, queue, owner):
        super().__init__()
        self.queue, self.seated, self.go = queue, threading.Event(), threading.Event()
        self.start(owner)
        until(lambda: self.seated.is_set() or self.place)

    def perform(self):
        with self.queue.turn(self):
            self.seated.set()
            return self.go.wait()


def test_a_visitors_first_job_goes_before_anothers_second():
    queue = Queue(2)
    jobs = first, second, bo, cy, di = [Held(queue, owner) for owner in ("ann", "ann", "bo", "cy", "di")]
    assert [each.place for each in jobs] == [None, 3, None, 1, 2]
    cy.stop()
    cy.wait()
    assert "stopped while it waited" in cy.error
    assert (di.place, second.place) == (1, 2)
    bo.go.set()
    assert di.seated.wait(60)
    assert second.place == 1
    for each in jobs:
        each.go.set()
    second.wait()
    assert (first.result, second.result) == (True, True)


def count_until_stopped(progress):
    with suppress(StoppedError):
        while True:
            progress(0.5)
            time.sleep(0.01)
    return os.getpid(), os.getsid(0), psutil.Process().nice()


def refuse(progress):
    raise CorewalkError("no gold")


def die(progress):
    psutil.Process().kill()


def bulky(progress):
    return bytes(10_000)


def test_a_slow_property_holds_up_no_other_visitors(monkeypatch):
    slow, quick = (new_tab().page(ExplorePage).snapshot() for _ in range(2))
    entered, let_go, resolve = threading.Event(), threading.Event(), Model.resolve

    def held(*arguments):
        if not entered.is_set():
            entered.set()
            assert let_go.wait(30)
        return resolve(*arguments)

    monkeypatch.setattr(Model, "resolve", held)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(lambda: slow.resolution)
        entered.wait()
        roots = quick.resolution.roots
        let_go.set()
        assert first.result().roots == roots


def test_debug_waits_its_turn_on_a_shared_server_and_finds_the_same(monkeypatch):
    def findings_and_fix(tab):
        page = tab.page(DebugPage)
        report = page.survey().report
        assert [each.document for each in report.findings] == list(tab.workspace.documents)
        error = errors.error_list(page, report).opened
        request = mention.fix_request(page, page.explanation(tab.document, tab.mention), error)
        return [each.to_json() for each in report.errors], request.fix.weights

    expected = findings_and_fix(new_tab())
    monkeypatch.setenv("_COREWALK_SHARED", "1")
    monkeypatch.setattr("corewalk.app.workspace.job.BRIEF_SECONDS", -1)
    monkeypatch.setattr("corewalk.debugging.fixes.is_pruned", lambda document: True)
    monkeypatch.setattr(queues, "HEAVY", Queue(1))
    other, tab, places = Held(queues.HEAVY, "another visitor"), new_tab(), set()

    def leave_once_queued(part):
        if tab.place_in_queue:
            raise KeyboardInterrupt

    tab.on_progress = leave_once_queued
    with pytest.raises(KeyboardInterrupt):
        tab.page(DebugPage).survey()
    until(lambda: not tab.workspace.running_jobs)

    tab.on_progress = lambda part: tab.place_in_queue and (places.add(tab.place_in_queue), other.go.set())
    found = findings_and_fix(tab)
    assert places == {1}
    assert found == (expected[0], pytest.approx(expected[1]))


@pytest.mark.skipif(os.name == "nt", reason="Windows has no sessions and no niceness")
def test_a_worker_tells_its_news_hears_a_stop_and_is_gone_afterwards():
    heard = []
    pid, session, niceness = worker.run(count_until_stopped, Reporter(heard.append, lambda: 0.5 in heard))
    assert not psutil.pid_exists(pid)
    # Linux shares the cores out by session first, so niceness counts only within one.
    assert (session, niceness) == (os.getsid(0), 19)


@pytest.mark.parametrize(("work", "told"), [(refuse, "no gold"), (die, "was ended"), (bulky, "is past the")])
def test_a_workers_failure_is_a_message(work, told):
    with pytest.raises(CorewalkError, match=told):
        worker.run(work, UNWATCHED, most_bytes=1_000)


def start_search(workspace):
    options = TrainingOptions("max-antecedent", "basic", optimizer="boundary", restarts=30)
    run = workspace.start(SearchRun(RegionSearch(workspace.documents, options)))
    return run, lambda: run.steps, lambda result: result.search.stopped_after


def start_training(workspace):
    name = workspace.train(workspace.documents, TrainingOptions(features="basic", restarts=200))
    run = workspace.state.runs[name]
    return run, lambda: len(run.steps), lambda fit: sum(len(each.trace) for each in fit.search.runs)


def start_evaluation(workspace):
    name = workspace.evaluate("test", workspace.documents, {"folds": 9, "features": "basic", "restarts": 3})
    run = workspace.state.evaluations[name]
    return run, lambda: round(9 * run.progress), lambda evaluation: len(evaluation.folds)


@pytest.mark.parametrize("start", [start_search, start_training, start_evaluation])
@pytest.mark.parametrize("when", ["in the queue", "while the process starts", "once it has caught up"])
def test_a_stop_keeps_all_that_was_shown(monkeypatch, start, when):
    monkeypatch.setattr(queues, "HEAVY", Queue(1))
    monkeypatch.setattr(job, "BRIEF_SECONDS", 1)
    clock = SimpleNamespace(thread_time=lambda: 0)
    monkeypatch.setattr(job, "time", clock)
    other = Held(queues.HEAVY, "another visitor")
    run, shown, kept = start(Workspace())
    until(shown)
    clock.thread_time = lambda: 2
    until(lambda: run.place)
    first = shown()
    if when != "in the queue":
        other.go.set()
        until(lambda: run.place is None and (when == "while the process starts" or shown() > first))
    before = shown()
    run.stop()
    run.wait()
    other.go.set()
    assert run.error is None
    assert kept(run.result) >= before >= first > 0


def deaf(progress):
    threading.Event().wait()


def test_a_stop_does_not_wait_for_work_that_has_nothing_to_keep():
    run = Workspace().start(Job(deaf))
    until(lambda: run in queues.HEAVY._running)
    run.stop()
    run.wait()
    assert "stopped before" in run.error


def test_leaving_the_page_ends_the_reading_of_a_file():
    tab = new_tab()

    def leave(part):
        until(lambda: queues.READING._running)
        raise KeyboardInterrupt

    tab.on_progress = leave
    with pytest.raises(KeyboardInterrupt):
        tab.wait_for(deaf, as_job=True)
    until(lambda: not queues.READING._running and not tab.workspace.running_jobs)


class SlowToStart:
    """It hangs as its process unpickles it, as an import does on a machine with no time to spare."""

    def __reduce__(self):
        return time.sleep, (600,)


def test_a_stop_does_not_wait_for_a_process_that_has_yet_to_start():
    run = Workspace().start(Job(SlowToStart()))
    until(lambda: run in queues.HEAVY._running)
    run.stop()
    run.wait(60)
    assert "stopped before" in run.error


def read_input(progress):
    return os.read(0, 1), sorted(type(thread).__name__ for thread in threading.enumerate())


def test_nothing_waits_on_a_workers_standard_input():
    assert worker.run(read_input, UNWATCHED) == (b"", ["Thread", "_MainThread"])


@pytest.mark.slow
def test_one_visitors_stop_leaves_anothers_cross_validation_alone():
    documents = corewalk.load(SAMPLES)
    runs = []
    for arguments in ({"restarts": 500}, {}):
        workspace = Workspace()
        name = workspace.evaluate("test", documents, {"folds": 3, "jobs": 2, **arguments})
        runs.append(workspace.state.evaluations[name])
    long, short = runs
    until(lambda: len(psutil.Process().children(recursive=True)) > 4 or not short.running)
    long.stop()
    for run in runs:
        run.wait()
    assert short.result.to_json() == corewalk.evaluate(documents, folds=3).to_json()


def test_a_visitor_of_a_shared_server_has_only_so_much_room(monkeypatch):
    monkeypatch.setenv("_COREWALK_SHARED", "1")
    monkeypatch.setattr("corewalk.core.limits.VISITOR_WORDS", 4)
    workspace = Workspace()
    before = workspace.state
    with pytest.raises(CorewalkError, match="shared server has room for 4"):
        workspace.add_documents(corewalk.loads("[Ada]1 left. [She]1 ran."))
    assert workspace.state is before


def test_a_text_past_that_room_is_refused_before_its_mentions_are_sought(monkeypatch):
    monkeypatch.setenv("_COREWALK_SHARED", "1")
    monkeypatch.setattr("corewalk.core.limits.VISITOR_WORDS", 9)
    page = new_tab().page(DataPage)
    act(page, LoadFiles([("first.txt", "[Ada]1 left.")]))
    monkeypatch.setattr("corewalk.formats.plain_text.find_mentions", None)
    for text, count in (("Ada left. " * 4, 11), ("Ada, Bo, Eve left.", 10)):
        act(page, LoadFiles([("novel.txt", text)]))
        (failure,) = page.data().report.failures
        assert failure.startswith(f"novel.txt: that would make at least {count} words")


def test_a_visitors_runs_have_only_so_much_room(monkeypatch):
    monkeypatch.setenv("_COREWALK_SHARED", "1")
    monkeypatch.setattr("corewalk.core.limits.VISITOR_TRAININGS_BYTES", 100)
    workspace = Workspace()
    documents, options = corewalk.loads("[Ada]1 left. [She]1 ran."), TrainingOptions()
    name = workspace.train(documents, options)
    first = workspace.state.runs[name]
    first.wait()
    with pytest.raises(CorewalkError, match="delete one"):
        workspace.train(documents, options)
    workspace.delete_run(name, first)
    second = workspace.train(documents, options)
    workspace.state.runs[second].wait()
    assert workspace.state.runs[second].result.model.weights == first.result.model.weights
