"""Dicts and lists that refuse writes, for values that every caller shares.

They are real dicts and lists, unlike a mapping proxy, so `json` writes them. Copying or pickling one
gives an ordinary dict or list.
"""

from collections.abc import Mapping
from typing import Any, NoReturn

from corewalk.core.exceptions import CorewalkError


class ReadOnlyError(CorewalkError, TypeError):
    """This is also a TypeError, like the error for writing to a tuple."""


def _refuse(*_: Any, **__: Any) -> NoReturn:
    raise ReadOnlyError("a model never changes; make a new one, for example with model.with_weights(stop=1)")


class ReadOnlyDict(dict[Any, Any]):
    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


class ReadOnlyList(list[Any]):
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse
    append = clear = extend = insert = pop = remove = reverse = sort = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


def read_only(value: Any) -> Any:
    """Plain JSON, read-only at every depth."""
    if isinstance(value, ReadOnlyDict | ReadOnlyList):
        return value
    if isinstance(value, Mapping):
        return ReadOnlyDict({key: read_only(item) for key, item in value.items()})
    return ReadOnlyList(map(read_only, value)) if isinstance(value, list) else value
