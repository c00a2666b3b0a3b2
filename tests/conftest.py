import gc
import os

import pytest
from hypothesis import HealthCheck, settings

# The tests already run on every core. More threads in each process would only wait for one another.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_home(tmp_path_factory):
    """No test sees the encoders that the developer has agreed to."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COREWALK_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="module", autouse=True)
def _quick_collections():
    """udapi collects garbage after each file, which takes half a second with all these imports to scan."""
    gc.freeze()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Every test that needs Chromium or an encoder is slow, so the quick tests need neither."""
    for item in items:
        if "browser" in item.fixturenames or item.path.parent.name == "encoder":
            item.add_marker(pytest.mark.slow)
