"""Which shipped model answers when none is named: `encoder` once the person has accepted it, or `rich`."""

from pathlib import Path

from corewalk.core import machine
from corewalk.core.exceptions import CorewalkError
from corewalk.encoder import source

QUICK, ACCURATE = "rich", "encoder"
DOWNLOAD_SIZE = f"{source.DEFAULT_BYTES / 1e6:,.0f} MB"
NOT_HERE = (
    "the model rich answered, because the encoder is not on this machine; `corewalk fetch encoder` downloads "
    f"it ({DOWNLOAD_SIZE}), and `corewalk default rich` does without it"
)


def _record() -> Path:
    return machine.home("data") / "default-model"


def chosen() -> str | None:
    """None until the person has said yes or no. On a shared server, whoever runs it has chosen for all."""
    if machine.is_shared():
        return ACCURATE if source.is_offered(source.DEFAULT) else QUICK
    try:
        return ACCURATE if _record().read_bytes().strip() == ACCURATE.encode() else QUICK
    except OSError:
        return None


def choose(name: str) -> None:
    if machine.is_shared():
        raise CorewalkError("only whoever runs this shared server can change its default model")
    try:
        _record().parent.mkdir(parents=True, exist_ok=True)
        _record().write_text(f"{name}\n", encoding="utf-8")
    except OSError as error:
        raise CorewalkError(f"{error}; set COREWALK_HOME to a folder that you can write to") from error


def usable() -> str:
    """The model that can answer now, with no download."""
    return ACCURATE if chosen() == ACCURATE and source.is_ready(source.DEFAULT) else QUICK


def is_missing() -> bool:
    """Whether the person has accepted the encoder, but its files are not on this machine."""
    return chosen() == ACCURATE and not source.is_ready(source.DEFAULT)
