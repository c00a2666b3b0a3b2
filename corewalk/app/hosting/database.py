"""Saved work in SQLite: small records, and the large parts that they refer to. Each part is stored once."""

import json
import os
import secrets
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from corewalk.core.exceptions import CorewalkError

VERSION = 1
KEPT_DAYS = 180

_TABLES = f"""
PRAGMA auto_vacuum = FULL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS records (key TEXT PRIMARY KEY, owner TEXT, used REAL, stamp TEXT, body BLOB);
CREATE TABLE IF NOT EXISTS parts (digest TEXT PRIMARY KEY, body BLOB);
CREATE TABLE IF NOT EXISTS uses (
    key TEXT REFERENCES records ON DELETE CASCADE, digest TEXT, PRIMARY KEY (key, digest)
);
CREATE INDEX IF NOT EXISTS users ON uses (digest);
CREATE TRIGGER IF NOT EXISTS unused AFTER DELETE ON uses
WHEN NOT EXISTS (SELECT 1 FROM uses WHERE digest = OLD.digest)
BEGIN DELETE FROM parts WHERE digest = OLD.digest; END;
PRAGMA user_version = {VERSION};
COMMIT;
"""
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class DamagedError(CorewalkError):
    """The database was damaged and has been renamed. The next use creates an empty database."""


@dataclass(frozen=True)
class Record:
    """One saved item. `stamp` is unique to each save. `parts` maps digests to functions that give bytes.

    Work that was deleted has an empty `body`.
    """

    key: str
    owner: str
    stamp: str
    body: bytes
    parts: Mapping[str, Callable[[], bytes]]


class Database:
    """`damage` is the message for visitors, if the file was found damaged and was renamed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.damage: str | None = None
        self._lock = threading.Lock()

    def read(self, key: str) -> Record | None:
        with self._open() as tables:
            row = tables.execute("SELECT owner, stamp, body FROM records WHERE key = ?", [key]).fetchone()
            query = "SELECT digest, body FROM uses JOIN parts USING (digest) WHERE key = ?"
            parts = {digest: partial(zlib.decompress, body) for digest, body in tables.execute(query, [key])}
        return row and Record(key, row[0], row[1], row[2], parts)

    def stamps(self, keys: Collection[str]) -> dict[str, str]:
        with self._open() as tables:
            query = "SELECT key, stamp FROM records WHERE key IN (SELECT value FROM json_each(?))"
            return dict(tables.execute(query, [json.dumps(list(keys))]))

    def write(
        self, records: Iterable[Record] = (), used: Iterable[str] = (), known: Collection[str | None] = ()
    ) -> set[str]:
        """Write in one transaction, and mark the written records and the `used` keys as used now.

        A stored record is replaced only if its stamp is `known`; otherwise another server saved it. Returns
        the keys that were written.
        """
        written = set()
        with self._open() as tables:
            tables.execute("BEGIN IMMEDIATE")
            tables.executemany("UPDATE records SET used = ? WHERE key = ?", [(time.time(), k) for k in used])
            for record in records:
                held = tables.execute("SELECT stamp FROM records WHERE key = ?", [record.key]).fetchone()
                if held is None or held[0] in (record.stamp, *known):
                    _write(tables, record)
                    written.add(record.key)
        return written

    def delete(self, owner: str, heir: str | None = None) -> str:
        """Delete the owner's work. Their links go to the `heir`, or are deleted too if there is none.

        An empty record stays, which tells other servers that the work was deleted. Returns its stamp.
        """
        with self._open() as tables:
            if heir is not None:
                tables.execute("UPDATE records SET owner = ?2 WHERE owner = ?1 AND key != ?1", [owner, heir])
            tables.execute("DELETE FROM records WHERE owner = ?", [owner])
            _write(tables, Record(owner, owner, stamp := secrets.token_hex(8), b"", {}))
        return stamp

    def delete_damaged(self, owner: str | None) -> None:
        """Delete the damaged databases that hold this owner's work, or all of them if `owner` is None."""
        try:
            for aside in self.path.parent.glob(f"{self.path.stem}-damaged-*"):
                if owner is None or owner.encode() in aside.read_bytes():
                    aside.unlink(missing_ok=True)
                    if aside.name in (self.damage or ""):
                        self.damage = None
        except OSError as error:
            raise CorewalkError(f"{error.filename} cannot be removed ({error.strerror})") from error

    def drop_unused(self) -> None:
        with self._open() as tables:
            tables.execute("DELETE FROM records WHERE used < ?", [time.time() - KEPT_DAYS * 24 * 3600])

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        """A connection for each use, so that a file that was removed or replaced is noticed."""
        with self._lock:
            try:
                create_private(self.path)
                with closing(sqlite3.connect(self.path)) as tables, tables:
                    tables.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
                    (version,) = tables.execute("PRAGMA user_version").fetchone()
                    if version > VERSION:
                        raise CorewalkError(f"{self.path} is from a later version of corewalk; upgrade it")
                    if not version:
                        tables.executescript(_TABLES)
                    yield tables
            except (OSError, sqlite3.Error) as error:
                if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGED:
                    self._put_aside(error)
                raise CorewalkError(
                    f"{self.path} cannot be used ({getattr(error, 'strerror', None) or error})"
                ) from error

    def _put_aside(self, error: Exception) -> None:
        aside = self.path.with_name(f"{self.path.stem}-damaged-{time.time_ns()}{self.path.suffix}")
        try:
            self.path.rename(aside)
        except OSError:
            return
        self.damage = (
            f"The saved work in {self.path} was damaged ({error}), so a new database was started; "
            f"the old one is kept as {aside.name}"
        )
        raise DamagedError(self.damage) from error


def create_private(path: Path) -> None:
    """Create a file that only this account can read. SQLite gives its journal the same permissions."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    elif path.stat().st_mode & 0o077:
        path.chmod(0o600)


def _write(tables: sqlite3.Connection, record: Record) -> None:
    tables.execute(
        "INSERT INTO records VALUES (?1, ?2, ?3, ?4, ?5) "
        "ON CONFLICT (key) DO UPDATE SET used = ?3, stamp = ?4, body = ?5",
        [record.key, record.owner, time.time(), record.stamp, record.body],
    )
    (listed,) = tables.execute("SELECT group_concat(digest) FROM uses WHERE key = ?", [record.key]).fetchone()
    before = set(listed.split(",") if listed else ())
    for digest in record.parts.keys() - before:
        if not tables.execute("SELECT 1 FROM parts WHERE digest = ?", [digest]).fetchone():
            tables.execute(
                "INSERT INTO parts VALUES (?, ?)", [digest, zlib.compress(record.parts[digest](), 1)]
            )
        tables.execute("INSERT INTO uses VALUES (?, ?)", [record.key, digest])
    for digest in before - record.parts.keys():
        tables.execute("DELETE FROM uses WHERE key = ? AND digest = ?", [record.key, digest])
