"""Where corewalk keeps things on this machine, and whether other people use it through a server."""

import os
from pathlib import Path
from typing import Literal

# In the environment, so that the server's worker processes inherit it.
_SHARED = "_COREWALK_SHARED"
# Environment variables that configure a shared server. The options of `corewalk app` set these too.
CLASS, NO_TOKEN, OFFER_ENCODER = "COREWALK_CLASS", "COREWALK_NO_TOKEN", "COREWALK_OFFER_ENCODER"


def home(kind: Literal["data", "cache"]) -> Path:
    import platformdirs

    return Path(os.environ.get("COREWALK_HOME") or getattr(platformdirs, f"user_{kind}_path")("corewalk"))


def is_on(variable: str) -> bool:
    return os.environ.get(variable, "").lower() in ("1", "true", "yes")


def share() -> None:
    os.environ[_SHARED] = "1"


def is_shared() -> bool:
    """Whether corewalk is serving visitors, who do not own this machine."""
    return _SHARED in os.environ
