"""corewalk: two models of coreference from Jason Rennie's 2004 notes.

What `__all__` does not list is private. `__init__.pyi` names it all, and each name is imported when
first used, so that a command pays only for what it needs.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
