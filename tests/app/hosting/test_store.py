"""Work that saves itself, leaves memory and comes back. A new `Store` on the same folder is a restart."""

import gc
import os
import shutil
import sqlite3
import stat
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import corewalk
from corewalk.app.controllers.events import Undo
from corewalk.app.hosting import database
from corewalk.app.hosting.store import IDLE_SECONDS, Store
from corewalk.app.workspace import queues
from corewalk.app.workspace.samples import samples
from corewalk.core.exceptions import CorewalkError
from corewalk.models import TrainingOptions
from tests.app.controllers.support import act, add, explore, model_of, move, pin, train
from tests.app.workspace.test_jobs import Held
from tests.support import STORED

SECRET = "Zebedee"


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("COREWALK_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def arrive(store, key="ann"):
    """From a thread that then ends, as the run of a page does."""
    with ThreadPoolExecutor(1) as thread:
        visit = thread.submit(store.open, key).result()
    name, tab = visit.new_tab(None)
    visit.use(name, tab)
    return visit, tab


def story(name=SECRET):
    return corewalk.loads(f"[{name}]1 met [Bo]2. [She]1 smiled.", name="story")[0]


def at_work(store, key="ann"):
    visit, tab = arrive(store, key)
    add(tab, story())
    move(tab, stop=2.5)
    explore(tab, "story", 2)
    store.save()
    return visit, tab


def summary(tab):
    return tab.document.mention_texts[0], tab.mention, model_of(tab).weights["stop"]


WORK = (SECRET, 2, 2.5)


def count(store, table):
    with closing(sqlite3.connect(store.database.path)) as tables:
        return tables.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def test_work_outlasts_a_restart_and_is_nobody_elses():
    _, tab = at_work(store := Store())
    name, fit = train(tab)
    store.save()
    _, again = arrive(later := Store())
    assert summary(again) == WORK
    assert again.workspace.state.runs[name].result.model.weights == fit.model.weights
    assert arrive(later, "bo")[1].workspace.state.find("story") is None


def test_a_database_of_version_1_opens(home):
    home.mkdir()
    shutil.copy(STORED / "database-1.sqlite", home / "workspaces.sqlite")
    visit, tab = arrive(store := Store())
    assert (store.problem(visit), summary(tab)) == (None, WORK)
    assert tab.workspace.state.runs["run 1"].result.converged
    assert store.shared("5c1ffbd90bbc028bf910bebb").document.mention_texts[0] == SECRET


def test_a_run_that_was_cut_says_so(monkeypatch):
    monkeypatch.setattr(queues.BRIEF, "seats", 0)
    visit, tab = at_work(store := Store())
    name = visit.workspace.train([tab.document], TrainingOptions())
    store.save()
    run = arrive(Store())[0].workspace.state.runs[name]
    visit.workspace.stop_jobs()
    assert not run.running
    assert "cut off when the server stopped" in run.error


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such file permissions")
def test_only_this_account_can_read_the_work(home):
    at_work(store := Store())
    assert [stat.S_IMODE(path.stat().st_mode) for path in (home, store.database.path)] == [0o700, 0o600]


def test_a_visitor_who_changes_nothing_is_not_saved_and_a_document_is_kept_once():
    arrive(store := Store(), "idle")
    store.save()
    assert count(store, "records") == 0
    at_work(store)
    parts = count(store, "parts")
    at_work(store, "bo")
    assert (count(store, "records"), count(store, "parts")) == (2, parts)


def test_saving_does_not_wait_for_a_visitor_who_is_acting():
    visit, tab = at_work(store := Store())
    move(tab, stop=4)
    with visit.workspace.lock, ThreadPoolExecutor(1) as thread:
        thread.submit(store.save).result(60)
    assert model_of(arrive(Store())[1]).weights["stop"] == 4


def test_idle_work_leaves_memory_and_comes_back():
    visit, tab = at_work(store := Store(clock := Clock()))
    explore(tab).data()
    document = weakref.ref(tab.document)
    store.sockets["ann"], clock.now = 1, IDLE_SECONDS["closed"] + 1
    store.tidy()
    assert not visit.is_asleep
    clock.now = IDLE_SECONDS["open"] + 1
    store.tidy()
    gc.collect()
    assert document() is None
    store.attend(visit)
    assert summary(tab) == WORK
    act(explore(tab), explore(tab).event_of({"values": {"stop": 1}, "gesture": "a", "serial": "a"}))
    assert model_of(tab).weights["stop"] == 1


def test_work_stays_in_memory_while_it_is_unsaved_or_in_use():
    visit, tab = at_work(store := Store(clock := Clock()))
    move(tab, stop=4)
    clock.now += 1e6
    store.tidy()
    assert not visit.is_asleep
    store.save()
    store.attend(visit)
    clock.now += 1e6
    store.tidy()
    assert not visit.is_asleep


def test_a_full_disk_is_told_and_saving_goes_on_once_there_is_room(monkeypatch):
    visit, tab = at_work(store := Store())
    other, other_tab = at_work(store, "bo")
    connect = sqlite3.connect

    def full(path):
        (tables := connect(path)).execute("PRAGMA max_page_count = 1")
        return tables

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", full)
        add(tab, corewalk.loads(" ".join(f"[{hash(str(n))}]1 left." for n in range(900)), name="long")[0])
        move(other_tab, stop=1)
        store.save()
    assert "not saved" in store.problem(visit)
    assert "disk is full" in store.problem(visit)
    assert store.problem(other) is None
    store.save()
    assert store.problem(visit) is None
    assert arrive(Store())[1].document.name == "long"


def test_a_damaged_database_is_put_aside_and_the_work_at_hand_is_saved_again(home):
    visit, _ = at_work(store := Store())
    store.database.path.write_bytes(b"not a database" * 100)
    newcomer, _ = arrive(store, "bo")
    (aside,) = home.glob("*damaged*")
    assert aside.name in store.problem(newcomer)
    store.save()
    assert visit.unsaved is None
    assert summary(arrive(Store())[1]) == WORK


@pytest.mark.parametrize(
    ("damage", "told"),
    [("PRAGMA user_version = 99", "later version"), ("UPDATE records SET body = '{'", "damaged")],
)
def test_work_that_cannot_be_read_is_left_as_it_is(damage, told):
    at_work(store := Store())
    with closing(sqlite3.connect(store.database.path)) as tables, tables:
        tables.execute(damage)
    before = store.database.path.read_bytes()
    visit, tab = arrive(later := Store())
    assert told in later.problem(visit)
    move(tab, stop=1)
    later._used.clear()
    later.save()
    assert store.database.path.read_bytes() == before


def test_a_home_that_cannot_be_made_is_told_and_the_app_goes_on(home):
    home.write_text("a file in the folder's place")
    visit, tab = at_work(store := Store())
    assert str(home) in store.problem(visit)
    assert summary(tab) == WORK


def test_deleting_removes_the_work_and_its_links_and_leaves_others_theirs():
    visit, tab = at_work(store := Store())
    link = store.share(visit, explore(tab).snapshot())
    move(arrive(store, "bo")[1], stop=1)
    store.save()
    store.delete(visit)
    store.save()
    assert (tab.workspace.state.find("story"), tab.workspace.undo_action) == (None, None)
    assert (store.database.read("ann").body, count(store, "records")) == (b"", 2)
    assert SECRET.encode() not in store.database.path.read_bytes()
    with pytest.raises(CorewalkError, match="was deleted"):
        store.shared(link)


@pytest.mark.parametrize("is_shared", [False, True])
def test_deleting_removes_the_damaged_databases_that_hold_the_work(home, monkeypatch, is_shared):
    if is_shared:
        monkeypatch.setenv("_COREWALK_SHARED", "1")
    visit, _ = at_work(store := Store(), "ann's key")
    (others := home / "workspaces-damaged-1.sqlite").write_bytes(b"somebody else's")
    store.database.path.write_bytes(b"not a database" + store.database.path.read_bytes()[14:])
    arrive(store, "bo")
    store.delete(visit)
    assert list(home.glob("*damaged*")) == [others] * is_shared
    assert store.problem(visit) is None


def test_starting_afresh_can_be_undone():
    visit, tab = at_work(Store())
    visit.start_afresh(tab)
    assert tab.workspace.state.find("story") is None
    act(explore(tab), Undo())
    assert tab.workspace.state.find("story") is not None


def test_work_is_dropped_once_it_has_been_left_for_too_long(monkeypatch):
    at_work(store := Store())
    store.database.drop_unused()
    assert count(store, "records") == 1
    monkeypatch.setattr(database, "KEPT_DAYS", -1)
    store.database.drop_unused()
    assert (count(store, "records"), count(store, "parts")) == (0, 0)


def test_a_link_is_a_copy_and_opens_no_workspace():
    visit, tab = at_work(store := Store())
    link = store.share(visit, explore(tab).snapshot())
    move(tab, stop=9)
    assert Store().shared(link).model.weights["stop"] == 2.5
    with pytest.raises(CorewalkError, match="not on this server"):
        store.shared("ann")


def test_a_new_tab_takes_over_what_another_server_has_saved():
    _, tab = at_work(first := Store())
    move(arrive(second := Store())[1], stop=7)
    second.save()
    arrive(first)
    assert model_of(tab).weights["stop"] == 7


def test_a_visitor_gets_each_of_the_servers_documents_once():
    def restarted(*documents):
        (store := Store()).documents = documents
        return store, arrive(store)[0].workspace

    old, new = (corewalk.loads(f"[{name}]1 left.", name=name)[0] for name in ("Old", "New"))
    store, workspace = restarted(old)
    workspace.remove_documents([old])
    store.save()
    state = restarted(old, new)[1].state
    assert (state.find("Old"), state.find("New")) == (None, new)


def test_a_browser_without_cookies_is_told_and_still_works():
    visit, tab = at_work(store := Store(), None)
    assert "keeps no cookie" in store.problem(visit)
    assert summary(tab) == WORK


def test_the_last_change_is_saved_as_the_server_stops():
    threads = threading.active_count()
    with (store := Store()).running():
        move(arrive(store)[1], stop=3)
    assert threading.active_count() <= threads
    assert model_of(arrive(Store())[1]).weights["stop"] == 3


def holdings(tab):
    state = tab.workspace.state
    names = {each.name: each.mention_texts[0] for each in state.documents if each.name not in samples()}
    moved = {name: dict(each.changes) for (_, name), each in state.models.items() if each.changes}
    return names, moved, dict(state.pins), {name: run.result.objective for name, run in state.runs.items()}


def in_step(*stores):
    for store in (*stores, *stores):
        store.save()


def test_two_servers_keep_each_others_saves():
    _, one = at_work(first := Store())
    _, other = arrive(second := Store())
    add(one, *corewalk.loads("[Eve]1 left. [She]1 ran.", name="first"))
    move(one, stop=4)
    add(other, *corewalk.loads("[Cy]1 left. [He]1 ran.", name="second"))
    pin(other, 1)
    _, fit = train(other, max_steps=2, objective="reward")
    in_step(first, second)
    expected = {"story": SECRET, "first": "Eve", "second": "Cy"}, {"basic": {"stop": 4}}, {"second": (1,)}
    for tab in (one, other, arrive(Store())[1]):
        assert holdings(tab) == (*expected, {"run 1": fit.objective})

    stamp = first.database.read("ann").stamp
    in_step(first, second)
    assert first.database.read("ann").stamp == stamp
    act(explore(one), Undo())
    act(explore(one), Undo())
    in_step(first, second)
    assert holdings(other)[:3] == ({"story": SECRET, "second": "Cy"}, {"basic": {"stop": 2.5}}, expected[2])


def test_where_two_servers_change_one_thing_both_versions_stay():
    _, one = at_work(first := Store())
    _, other = arrive(second := Store())
    objectives = []
    for tab, mention in ((one, 0), (other, 2)):
        pin(tab, mention)
        move(tab, stop=mention + 1)
        objectives.append(train(tab, max_steps=2, objective="reward", l2=mention + 1.0)[1].objective)
    in_step(first, second)
    assert "basic (2), run 1 (2), story (2)" in other.take_notices()[0].text
    for tab in (one, other, arrive(Store())[1]):
        assert holdings(tab)[1:] == (
            {"basic": {"stop": 1}, "basic (2)": {"stop": 3}},
            {"story": (0,), "story (2)": (2,)},
            dict(zip(["run 1", "run 1 (2)"], objectives, strict=True)),
        )


def test_a_saving_does_not_replace_one_that_it_has_not_seen():
    visit, one = at_work(first := Store())
    add(arrive(second := Store())[1], *corewalk.loads("[Cy]1 left.", name="second"))
    second.save()
    move(one, stop=4)
    with visit.workspace.lock, ThreadPoolExecutor(1) as thread:
        thread.submit(first.save).result(60)
    assert "second" in holdings(arrive(Store())[1])[0]
    first.save()
    assert holdings(arrive(Store())[1])[:2] == ({"story": SECRET, "second": "Cy"}, {"basic": {"stop": 4}})


def test_a_run_that_ends_on_another_server_arrives_with_its_result(monkeypatch):
    visit, one = at_work(first := Store())
    _, other = arrive(second := Store())
    monkeypatch.setattr(queues, "BRIEF", queue := queues.Queue(1))
    seat = Held(queue, "somebody")
    name = visit.workspace.train([one.document], TrainingOptions(max_steps=2))
    in_step(first, second)
    move(other, stop=1)
    in_step(second, first)
    assert visit.workspace.state.runs[name].running
    seat.go.set()
    visit.workspace.state.runs[name].wait()
    in_step(first, second)
    assert holdings(other) == holdings(one)
    assert list(holdings(other)[3]) == [name]


def test_work_that_is_deleted_on_one_server_does_not_come_back_from_another():
    visit, _ = at_work(first := Store())
    _, other = arrive(second := Store())
    first.delete(visit)
    explore(other, "story", 1)
    in_step(second, first)
    assert holdings(other) == holdings(arrive(Store())[1]) == ({}, {}, {}, {})


def test_a_ticket_brings_work_and_its_links_over_from_another_address_once():
    earlier, tab = at_work(store := Store(), "at localhost")
    link = store.share(earlier, explore(tab).snapshot())
    visit, here = arrive(store)
    add(here, story("Eve"))
    store.hand_over(ticket := store.ticket("at localhost"), "ann")
    store.hand_over(ticket, "bo")
    assert holdings(arrive(Store())[1])[:2] == (
        {"story": SECRET, "story (2)": "Eve"},
        {"basic": {"stop": 2.5}},
    )
    for key in ("at localhost", "bo"):
        assert holdings(arrive(Store(), key)[1])[0] == {}
    assert store.database.read(link).owner == visit.key


def test_a_ticket_also_brings_the_work_that_has_not_been_saved_yet():
    _, tab = arrive(store := Store(), "at localhost")
    add(tab, story())
    store.hand_over(store.ticket("at localhost"), "ann")
    assert holdings(arrive(Store())[1])[0] == {"story": SECRET}
