"""The encoder's output, cached on disk. A text can be partly recovered from it, so it is private."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from corewalk.core import limits, machine
from corewalk.core.exceptions import CorewalkError

# The visitor that this thread is encoding for. Each cache entry is tagged with its visitor.
OWNER: ContextVar[str | None] = ContextVar("owner", default=None)


def folder() -> Path:
    return machine.home("cache") / "encodings"


@contextmanager
def opened() -> Iterator[Any]:
    import diskcache

    folder().mkdir(parents=True, exist_ok=True)
    folder().chmod(0o700)
    with diskcache.Cache(
        folder(),
        size_limit=limits.ENCODER_CACHE_BYTES,
        eviction_policy="least-recently-used",
        sqlite_secure_delete=1,
    ) as cache:
        yield cache


@contextmanager
def reading_for(owner: str | None) -> Iterator[None]:
    before = OWNER.set(owner)
    try:
        yield
    finally:
        OWNER.reset(before)


def forget(owner: str | None) -> None:
    """Remove every entry that is not known to be another visitor's."""
    if not folder().exists():
        return
    try:
        with opened() as cache:
            for key in list(cache):
                content, tag = cache.get(key, read=True, tag=True)
                if hasattr(content, "close"):
                    content.close()
                if tag in (None, owner):
                    cache.delete(key)
    except OSError as error:
        raise CorewalkError(f"{folder()} cannot be emptied ({error.strerror})") from error
