"""Where an encoder comes from: a folder, or Hugging Face by name. Neither is read until its user agrees."""

import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from corewalk.core import machine
from corewalk.core.exceptions import CorewalkError
from corewalk.core.progress import Listener

DEFAULT = "FacebookAI/roberta-base"
DEFAULT_BYTES = 498_818_054
# The shipped heads were trained on this commit of it.
_REVISIONS = {DEFAULT: "e2da8e2f811d1448a5b465c236feacd80ffbac7b"}

WEIGHTS = "model.safetensors"
# Nothing else of a repository is fetched, so none of its code or pickles can be run.
_FILES = (WEIGHTS, "config.json", "tokenizer.json", "tokenizer_config.json", "vocab.*", "merges.txt")
# Each of these sets is a whole vocabulary. Without one, transformers silently builds an empty tokenizer.
_VOCABULARIES = (("tokenizer.json",), ("vocab.txt",), ("vocab.json", "merges.txt"))


@cache
def has_torch() -> bool:
    return all(map(find_spec, ("torch", "transformers")))


def require_torch(what: str) -> None:
    if not has_torch():
        raise CorewalkError(
            f'{what} needs torch and transformers; in corewalk\'s folder, run pip install ".[encoder]"'
        )


def _agreement(name: str) -> Path:
    """The file that records the user's agreement to this encoder. It holds the encoder's folder."""
    return (
        machine.home("data")
        / "encoders"
        / hashlib.sha256(full_name(name).encode(errors="replace")).hexdigest()[:32]
    )


def full_name(name: str) -> str:
    """Make a folder's name absolute, so that it works from any working directory."""
    return os.path.abspath(name) if not machine.is_shared() and os.path.isdir(name) else name


def is_ready(name: str) -> bool:
    """Whether the encoder is agreed to and on this machine."""
    if not is_offered(name) or not _agreement(name).is_file():
        return False
    return _lacking(Path(_agreement(name).read_text(encoding="utf-8"))) is None


def is_offered(name: str) -> bool:
    """A shared server offers the default encoder alone, and only if whoever runs it has said so."""
    return not machine.is_shared() or (name == DEFAULT and machine.is_on(machine.OFFER_ENCODER))


def offer_default() -> None:
    """Fetch the default encoder when a shared server starts. Offering it counts as agreeing to it."""
    _fetch(DEFAULT, None)


def _lacking(folder: Path) -> str | None:
    for file in (WEIGHTS, "config.json"):
        if not (folder / file).is_file():
            return file
    has_vocabulary = any(all((folder / file).is_file() for file in files) for files in _VOCABULARIES)
    return None if has_vocabulary else "tokenizer.json"


def _require_allowed(name: str) -> None:
    """A visitor's model file can name anything, so nothing is looked up or fetched for a visitor."""
    if machine.is_shared() and not is_ready(name):
        raise CorewalkError(
            f"this shared server does not offer the encoder {name}; choose the model rich, or run corewalk "
            "on your own machine"
        )


def folder_of(name: str) -> Path:
    _require_allowed(name)
    if not is_ready(name):
        raise CorewalkError(
            f"this model reads text with the encoder {name}, which you have not agreed to load. Agree on the "
            f"app's Explore page, with --encoder {name}, or with load_model(..., encoder={name!r})"
        )
    return Path(_agreement(name).read_text(encoding="utf-8"))


def stamp_of(folder: Path) -> str:
    """A part of the cache's keys that changes when the encoder's weights change."""
    weights = (folder / WEIGHTS).resolve()
    return f"{weights} {weights.stat().st_size} {weights.stat().st_mtime_ns}"


def unsuitable(name: str, reason: str) -> CorewalkError:
    return CorewalkError(
        f"{name}: this encoder cannot be used ({reason}); use one like BERT or RoBERTa, with a {WEIGHTS}"
    )


def download_bytes(name: str) -> int:
    """How much `fetch` would download: 0 for a folder, or for a model in Hugging Face's cache."""
    _require_allowed(name)
    return 0 if _on_this_machine(name) else _size_on_the_hub(name)


def _on_this_machine(name: str) -> str | None:
    from huggingface_hub import try_to_load_from_cache

    if os.path.isdir(name):
        return full_name(name)
    with _hub_failures(name):
        weights = try_to_load_from_cache(name, WEIGHTS, revision=_REVISIONS.get(name))
    return os.path.dirname(weights) if isinstance(weights, str) else None


@cache
def _size_on_the_hub(name: str) -> int:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    with _hub_failures(name):
        return get_hf_file_metadata(hf_hub_url(name, WEIGHTS, revision=_REVISIONS.get(name))).size or 0


def fetch(name: str, progress: Listener | None = None) -> None:
    """Record the user's lasting agreement to this encoder, and download it if necessary.

    Without `progress`, the download's size and a progress bar go to standard error.
    """
    _require_allowed(name)
    _fetch(name, progress)


def _fetch(name: str, progress: Listener | None) -> None:
    if is_ready(name):
        return
    folder = _on_this_machine(name) or _download(name, progress)
    if _lacking(Path(folder)) and not os.path.isdir(name):
        # Hugging Face's cache may hold the weights alone. Their folder there is named by their commit.
        _download_small_files(name, Path(folder).name)
    if file := _lacking(Path(folder)):
        raise unsuitable(name, f"its folder has no {file}")
    try:
        _agreement(name).parent.mkdir(parents=True, exist_ok=True)
        _agreement(name).write_text(folder, encoding="utf-8")
    except OSError as error:
        raise CorewalkError(f"{error}; set COREWALK_HOME to a folder that you can write to") from error


def _download(name: str, progress: Listener | None) -> str:
    from huggingface_hub import hf_hub_download
    from tqdm.auto import tqdm

    size = _size_on_the_hub(name)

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
        bar = Bar if progress else None
        return os.path.dirname(hf_hub_download(name, WEIGHTS, revision=_REVISIONS.get(name), tqdm_class=bar))


def _download_small_files(name: str, revision: str) -> None:
    from huggingface_hub import snapshot_download

    with _hub_failures(name):
        snapshot_download(name, revision=revision, allow_patterns=list(_FILES[1:]))


@contextmanager
def _hub_failures(name: str) -> Iterator[None]:
    from huggingface_hub.errors import HFValidationError

    try:
        yield
    except CorewalkError:
        raise
    except Exception as error:
        status = _http_status(error)
        if isinstance(error, HFValidationError) or status in (401, 403, 404):
            cause = f"this is not a folder, and Hugging Face has no model of that name with a {WEIGHTS}"
            advice = "try again later" if name == DEFAULT else "check the spelling"
        elif status is not None:
            cause = f"Hugging Face cannot serve the encoder just now (error {status})"
            advice = "try again later, or choose the model rich"
        else:
            cause = (
                f"the encoder could not be downloaded from Hugging Face ({type(error).__name__}), so you may "
                "be offline"
            )
            advice = "connect and try again, or choose the model rich"
        raise CorewalkError(f"{name}: {cause}; {advice}") from error


def _http_status(error: BaseException | None) -> int | None:
    """huggingface_hub wraps some HTTP errors in an error about its cache, so look through the causes."""
    if error is None:
        return None
    return getattr(getattr(error, "response", None), "status_code", None) or _http_status(error.__cause__)
