"""All visitors of a server. A background thread saves their work, and drops idle work from memory."""

import ctypes
import gc
import logging
import secrets
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from weakref import WeakValueDictionary

import psutil
from cachetools import TTLCache
from propcache.api import cached_property

from corewalk.app.hosting import records
from corewalk.app.hosting.database import DamagedError, Database, Record
from corewalk.app.hosting.visit import Mark, Visit
from corewalk.app.snapshots.explore import ExploreSnapshot
from corewalk.app.workspace.jobs import EncodingRun
from corewalk.core import limits, machine
from corewalk.core.exceptions import CorewalkError
from corewalk.encoder import cache
from corewalk.features import pair_cache
from corewalk.text.document import Document

SAVE_SECONDS = 0.7
# How long a workspace may be idle before it leaves memory: with a tab open, with none, or if memory is low.
IDLE_SECONDS = {"open": 3600, "closed": 120, "crowded": 30}
_TIDY_SECONDS = 10
_TICKET_SECONDS = 60
_DAY = 24 * 3600

_log = logging.getLogger("corewalk")


class Store:
    """Attributes:
    documents, exercises: what the server offers to everybody; the exercises' texts by name.
    first_path: the first file or folder that the server was given. It tells unnamed classes apart.
    token: what a visitor must show, if the server asks for anything.
    sockets: how many tabs each browser has open.
    """

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.documents: Sequence[Document] = ()
        self.exercises: Mapping[str, str] = {}
        self.first_path = ""
        self.token: str | None = None
        self.sockets: Counter[str | None] = Counter()
        self._clock = clock
        # A sleeping visit stays here only while one of its tabs refers to it.
        self._visits: WeakValueDictionary[str, Visit] = WeakValueDictionary()
        self._awake: set[Visit] = set()
        self._used: list[str] = []
        self._lock, self._saving = threading.Lock(), threading.Lock()
        self._has_garbage = False
        self._damage: str | None = None
        self._tickets: TTLCache[str, str] = TTLCache(1_000, _TICKET_SECONDS)

    @cached_property
    def database(self) -> Database:
        return Database(machine.home("data") / "workspaces.sqlite")

    def open(self, key: str | None) -> Visit:
        """The visit of the browser with this key, for a new tab."""
        if key is None:
            return Visit(None, self.documents)
        with self._lock:
            visit = self._visits.setdefault(key, Visit(key, self.documents))
        self.attend(visit, look_again=True)
        return visit

    def attend(self, visit: Visit, look_again: bool = False) -> None:
        """Call this before using a visit's workspace, which may have to be read back from the database."""
        with visit.workspace.lock:
            visit.attend(self._clock())
            if visit.key is not None and (visit.is_asleep or look_again):
                self._load(visit, visit.key)
                self._used.append(visit.key)
                self._awake.add(visit)

    def _load(self, visit: Visit, key: str) -> None:
        unreadable = None
        try:
            # Wait for any save in progress, which would look like another server's save.
            with self._saving:
                record = None
                if visit.is_asleep or self.database.stamps([key]).get(key) != visit.stamp:
                    record = self.database.read(key)
            if record is not None:
                visit.restore(record)
        except DamagedError:
            pass
        except CorewalkError as error:
            # If the work is still in memory, leave it to the next save to report the failure.
            unreadable = str(error) if visit.is_asleep or visit.stamp is None else None
        if visit.is_asleep:
            visit.erase()
        visit.unreadable = unreadable

    def problem(self, visit: Visit) -> str | None:
        """A warning for the visitor if their work is not being saved, or could not be opened."""
        instead = "Save a workspace file on the Data page to be safe"
        if visit.key is None:
            return f"This browser keeps no cookie for corewalk, so a reload loses your work. {instead}"
        if visit.unreadable:
            return (
                f"Your saved work cannot be opened: {visit.unreadable}. It is left as it is, and what you "
                "do now is not saved. Reload to try again, or delete it on the Data page"
            )
        if visit.unsaved:
            return f"Your latest work is not saved: {visit.unsaved}. corewalk keeps trying. {instead}"
        return self.database.damage

    def delete(self, visit: Visit) -> None:
        """Permanently delete the visitor's work, their shared links, and every cache of their text."""
        with visit.workspace.lock:
            visit.workspace.stop_jobs()
            # An encoding that is under way would go on filling the cache.
            for job in visit.workspace.running_jobs:
                if isinstance(job, EncodingRun):
                    job.wait()
            with self._saving:
                stamp = None
                if visit.key is not None:
                    with suppress(DamagedError):
                        stamp = self.database.delete(visit.key)
                visit.erase()
                visit.stamp = stamp
            # On a shared server, a damaged database that does not name this visitor is kept for the others.
            self.database.delete_damaged((visit.key or "no key") if machine.is_shared() else None)
            cache.forget(visit.key)
        self._forget_features()

    def ticket(self, key: str) -> str:
        """A short-lived ticket with which a browser can move its work to another address of this server."""
        with self._lock:
            self._tickets[ticket := secrets.token_urlsafe(16)] = key
        return ticket

    def hand_over(self, ticket: str, key: str) -> None:
        """Merge the ticket's work into this key's work. If that fails, the work stays where it was."""
        with self._lock:
            earlier = self._tickets.pop(ticket, key)
        if earlier == key:
            return
        # The latest changes may not be in the database yet.
        self.save()
        with suppress(CorewalkError):
            record = self.database.read(earlier)
            if record is not None and record.body and not (visit := self.open(key)).unreadable:
                with visit.workspace.lock:
                    visit.take_in(record)
                self.save()
                if visit.saved == visit.mark():
                    self.database.delete(earlier, heir=key)

    def share(self, visit: Visit, snapshot: ExploreSnapshot) -> str:
        """Keep a copy of the view, and return the key that opens it."""
        if visit.key is None:
            raise CorewalkError("a link needs a browser that keeps corewalk's cookie")
        record = records.view_record(visit.key, snapshot)
        self.database.write([record])
        return record.key

    def shared(self, key: str) -> ExploreSnapshot:
        record = self.database.read(key)
        if record is None or record.key == record.owner:
            raise CorewalkError("this link's view is not on this server, or was deleted; ask for a new link")
        self._used.append(key)
        return records.restore_view(record)

    @contextmanager
    def running(self) -> Iterator[None]:
        stop = threading.Event()
        thread = threading.Thread(target=self._keep_up, args=(stop,), daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()
            self.save()

    def _keep_up(self, stop: threading.Event) -> None:
        tidied, dropped = self._clock(), -float("inf")
        while not stop.wait(SAVE_SECONDS):
            try:
                self.save()
                if self._clock() > tidied + _TIDY_SECONDS:
                    tidied = self._clock()
                    self.tidy()
                if self._clock() > dropped + _DAY:
                    dropped = self._clock()
                    self.database.drop_unused()
            except CorewalkError as error:
                _log.warning("%s", error)
            except Exception:
                _log.exception("saving the workspaces failed")

    def save(self) -> None:
        """Save all changed visits. It never waits for a workspace's lock, so it holds up no page."""
        with self._saving:
            self._catch_up()
            changed, is_lost = {}, self._damage != self.database.damage
            self._damage = self.database.damage
            for visit in list(self._awake):
                if is_lost and visit.stamp:
                    visit.saved = None
                if not visit.unreadable and (mark := visit.mark()) != visit.saved:
                    try:
                        changed[visit] = mark, visit.record(mark[0])
                    except Exception as error:
                        self._failed(visit, repr(error))
            used, self._used = self._used, []
            if (changed or used) and not self._write(changed, used) and len(changed) > 1:
                # Retry one visit at a time, because only one visitor's work may be too large to save.
                for visit, each in changed.items():
                    self._write({visit: each}, [])

    def _catch_up(self) -> None:
        """Merge in what other servers have saved to this database. A visit in use waits for the next save."""
        visits = {visit.key: visit for visit in list(self._awake) if visit.key and not visit.unreadable}
        stamps = {}
        # If the database cannot be used, the save that follows reports it.
        with suppress(CorewalkError):
            stamps = self.database.stamps(visits) if visits else {}
        for key, stamp in stamps.items():
            if stamp != (visit := visits[key]).stamp and visit.workspace.lock.acquire(blocking=False):
                try:
                    if record := self.database.read(key):
                        visit.restore(record)
                except CorewalkError as error:
                    self._failed(visit, f"what another server has saved cannot be read ({error})")
                finally:
                    visit.workspace.lock.release()

    def _write(self, changed: Mapping[Visit, tuple[Mark, Record]], used: Sequence[str]) -> bool:
        try:
            known = {visit.stamp for visit in changed}
            written = self.database.write((record for _, record in changed.values()), used, known)
        except CorewalkError as error:
            for visit in changed:
                self._failed(visit, str(error))
            return False
        for visit, (mark, record) in changed.items():
            if record.key in written:
                visit.saved, visit.base, visit.stamp, visit.unsaved = mark, mark[0], record.stamp, None
        return True

    def _failed(self, visit: Visit, why: str) -> None:
        if visit.unsaved != why:
            _log.warning("a workspace was not saved: %s", why)
        visit.unsaved = why

    def tidy(self) -> None:
        is_crowded = psutil.Process().memory_info().rss > limits.SERVER_BYTES
        slept = [visit for visit in list(self._awake) if self._put_to_sleep(visit, is_crowded)]
        if slept:
            self._forget_features()
        # Streamlit releases a closed tab later than we do, so collect garbage again in the next round.
        if slept or self._has_garbage:
            _give_memory_back()
        self._has_garbage = bool(slept)

    def _forget_features(self) -> None:
        """Drop the cached features of every document that no visitor has in memory."""
        awake = (visit.workspace.documents for visit in list(self._awake))
        pair_cache.keep_only({document.digest for documents in awake for document in documents})

    def _put_to_sleep(self, visit: Visit, is_crowded: bool) -> bool:
        patience = IDLE_SECONDS["crowded" if is_crowded else "open" if self.sockets[visit.key] else "closed"]
        if not visit.workspace.lock.acquire(blocking=False):
            return False
        try:
            assert visit.key is not None
            if self._clock() < visit.seen + patience or visit.is_busy or visit.mark() != visit.saved:
                return False
            if visit.stamp and not self.database.stamps([visit.key]):
                # The database has been removed. Stay awake, so that the next save writes the work again.
                visit.saved = None
                return False
            self._awake.discard(visit)
            visit.sleep()
            return True
        finally:
            visit.workspace.lock.release()


def _give_memory_back() -> None:
    gc.collect()
    if sys.platform == "linux":
        # glibc keeps what is freed unless asked. Other C libraries lack the function.
        with suppress(AttributeError):
            ctypes.CDLL(None).malloc_trim(0)


STORE = Store()
