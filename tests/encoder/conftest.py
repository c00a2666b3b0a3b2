import os

import pytest

import corewalk
from corewalk.encoder import source
from corewalk.features import pair_cache
from tests.support import SAMPLES

SMALLEST = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The extra, and a home of the module's own, as agreeing to an encoder changes the app's default."""
    if not source.has_torch():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the extra encoder is not installed")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COREWALK_HOME", str(folder := tmp_path_factory.mktemp("home")))
        yield folder
    pair_cache.clear()


@pytest.fixture(scope="module")
def encoder(home):
    source.fetch(SMALLEST)
    from corewalk.encoder.reading import encoder_named

    return encoder_named(SMALLEST)


@pytest.fixture(scope="module")
def documents():
    return [each for each in corewalk.load(SAMPLES) if each.pair_features is None and len(each.mentions) < 99]


@pytest.fixture
def passes(encoder, monkeypatch):
    """The windows on which the encoder has run."""
    windows, forward = [], encoder.forward
    monkeypatch.setattr(encoder, "forward", lambda window, _: (windows.append(window), forward(window))[1])
    return windows
