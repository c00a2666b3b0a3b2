"""Jobs take turns, and one visitor's stop, fault or size touches nobody else."""

import os
import threading
import time

import psutil
import pytest

import corewalk
from corewalk.core.exceptions import CorewalkError
from corewalk.workspace import Job, Workspace, worker
from corewalk.workspace.queues import Queue
from tests.support import SAMPLES


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Held(Job):
    """It keeps its seat until it is let go."""

    def __init__(self, queue, owner):
        super().__init__()
        self.owner, self.seated, self.go = owner, threading.Event(), threading.Event()

        def work():
            with queue.turn(self):
                self.seated.set()
                return self.go.wait()

        self.start(work)
        until(lambda: self.seated.is_set() or self.place)


def test_a_visitors_first_job_goes_before_anothers_second():
    queue = Queue(2)
    jobs = first, second, bo, cy, di = [Held(queue, owner) for owner in ("ann", "ann", "bo", "cy", "di")]
    assert [job.place for job in jobs] == [None, 3, None, 1, 2]
    cy.stop()
    cy.wait()
    assert "stopped while it waited" in cy.error
    assert (di.place, second.place) == (1, 2)
    bo.go.set()
    assert di.seated.wait(60)
    assert second.place == 1
    for job in jobs:
        job.go.set()
    second.wait()
    assert (first.result, second.result) == (True, True)


def count_until_stopped(tell):
    while not tell("news"):
        time.sleep(0.01)
    return os.getpid(), os.getsid(0), psutil.Process().nice()


def refuse(tell):
    raise CorewalkError("no gold")


def die(tell):
    psutil.Process().kill()


def bulky(tell):
    return bytes(10_000)


def test_a_worker_tells_its_news_hears_a_stop_and_is_gone_afterwards():
    pid, session, niceness = worker.run(count_until_stopped, lambda news: news == "news")
    assert not psutil.pid_exists(pid)
    # Linux shares the cores out by session first, so niceness counts only within one.
    assert (session, niceness) == (os.getsid(0), 19)


@pytest.mark.parametrize(("work", "told"), [(refuse, "no gold"), (die, "was ended"), (bulky, "is past the")])
def test_a_workers_failure_is_a_message(work, told):
    with pytest.raises(CorewalkError, match=told):
        worker.run(work, lambda news: False, most_bytes=1_000)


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
