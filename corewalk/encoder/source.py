"""Where an encoder comes from: a folder, or Hugging Face by name. Neither is read until its user agrees."""

import hashlib
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from corewalk.core import machine
from corewalk.core.exceptions import CorewalkError

DEFAULT = "FacebookAI/roberta-base"

_PACKAGES = ("torch", "transformers", "diskcache")
_WEIGHTS = "model.safetensors"
# Nothing else of a repository is fetched, so none of its code or pickles can be run.
_FILES = (_WEIGHTS, "config.json", "tokenizer.json", "tokenizer_config.json", "vocab.*", "merges.txt")


@cache
def is_installed() -> bool:
    return all(map(find_spec, _PACKAGES))


def require_installed() -> None:
    if not is_installed():
        raise CorewalkError(
            "the encoder features need torch and transformers; in corewalk's folder, run "
            'pip install ".[encoder]", or choose the model rich'
        )


def cache_folder() -> Path:
    return machine.home("cache") / "encodings"


def _agreement(name: str) -> Path:
    """A file that holds the encoder's folder, once the user has agreed to it."""
    return (
        machine.home("data")
        / "encoders"
        / hashlib.sha256(full_name(name).encode(errors="replace")).hexdigest()[:32]
    )


def full_name(name: str) -> str:
    """A folder's name holds from any working directory."""
    return os.path.abspath(name) if not machine.is_shared() and os.path.isdir(name) else name


def is_ready(name: str) -> bool:
    """Whether the encoder is agreed to and on this machine."""
    if not is_installed() or (machine.is_shared() and name != DEFAULT) or not _agreement(name).is_file():
        return False
    return Path(_agreement(name).read_text(encoding="utf-8"), _WEIGHTS).is_file()


def _require_allowed(name: str) -> None:
    """A visitor's model file can name anything, so nothing is looked up or fetched for a visitor."""
    if machine.is_shared() and not is_ready(name):
        raise CorewalkError(
            f"this shared server does not offer the encoder {name}; choose the model rich, or run corewalk "
            "on your own machine"
        )
    require_installed()


def folder_of(name: str) -> Path:
    _require_allowed(name)
    if not is_ready(name):
        raise CorewalkError(
            f"this model reads text with the encoder {name}, which you have not agreed to load. Agree on the "
            f"app's Explore page, with --encoder {name}, or with load_model(..., encoder={name!r})"
        )
    return Path(_agreement(name).read_text(encoding="utf-8"))


def stamp_of(folder: Path) -> str:
    """Changes when the encoder's weights do."""
    weights = (folder / _WEIGHTS).resolve()
    return f"{weights} {weights.stat().st_size} {weights.stat().st_mtime_ns}"


def unsuitable(name: str, reason: str) -> CorewalkError:
    return CorewalkError(
        f"{name}: this encoder cannot be used ({reason}); name one like BERT or RoBERTa, with a {_WEIGHTS}"
    )


def download_bytes(name: str) -> int:
    """What `fetch` would download: nothing for a folder, or for what Hugging Face's own cache holds."""
    _require_allowed(name)
    return 0 if _on_this_machine(name) else _size_on_the_hub(name)


def _on_this_machine(name: str) -> str | None:
    from huggingface_hub import try_to_load_from_cache

    if os.path.isdir(name):
        return full_name(name)
    with _hub_failures(name):
        weights = try_to_load_from_cache(name, _WEIGHTS)
    return os.path.dirname(weights) if isinstance(weights, str) else None


@cache
def _size_on_the_hub(name: str) -> int:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    with _hub_failures(name):
        return get_hf_file_metadata(hf_hub_url(name, _WEIGHTS)).size or 0


def fetch(name: str, progress: Callable[[float], object] | None = None) -> None:
    """Agree to this encoder, for good, and download it if need be.

    Without `progress`, its size and a bar go to standard error.
    """
    _require_allowed(name)
    if is_ready(name):
        return
    folder = _on_this_machine(name) or _download(name, progress)
    if not Path(folder, _WEIGHTS).is_file():
        raise unsuitable(name, f"its folder has no {_WEIGHTS}")
    try:
        _agreement(name).parent.mkdir(parents=True, exist_ok=True)
        _agreement(name).write_text(folder, encoding="utf-8")
    except OSError as error:
        raise CorewalkError(f"{error}; set COREWALK_HOME to a folder that you can write to") from error


def _download(name: str, progress: Callable[[float], object] | None) -> str:
    from huggingface_hub import hf_hub_download, snapshot_download
    from tqdm.auto import tqdm

    size = download_bytes(name)

    class Bar(tqdm):
        def __init__(self, *given: Any, **settings: Any) -> None:
            super().__init__(*given, **settings | {"disable": False})

        def display(self, *_: Any, **__: Any) -> None:
            assert progress is not None
            progress(min(self.n / max(size, 1), 1))

    if progress is None:
        print(
            f"Downloading the encoder {name} from Hugging Face: {size / 1e6:,.0f} MB, once", file=sys.stderr
        )
    with _hub_failures(name):
        # The weights come last, so that having them means having all.
        snapshot_download(name, allow_patterns=list(_FILES[1:]))
        return os.path.dirname(hf_hub_download(name, _WEIGHTS, tqdm_class=Bar if progress else None))


@contextmanager
def _hub_failures(name: str) -> Iterator[None]:
    from huggingface_hub.errors import HfHubHTTPError, HFValidationError

    try:
        yield
    except CorewalkError:
        raise
    except (HfHubHTTPError, HFValidationError) as error:
        raise CorewalkError(
            f"{name}: this is no folder, and Hugging Face gives no model of that name with a {_WEIGHTS}; "
            "check the spelling"
        ) from error
    except Exception as error:
        raise CorewalkError(
            f"{name}: the encoder could not be downloaded from Hugging Face ({type(error).__name__}), so you "
            "may be offline; connect and try again, or choose the model rich"
        ) from error
