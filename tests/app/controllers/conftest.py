import pytest

from corewalk.app.controllers import tab as tabs
from tests.app.controllers.support import new_tab


@pytest.fixture
def tab(monkeypatch):
    """On a workspace of the samples. Searches are waited for, however slow the machine."""
    monkeypatch.setattr(tabs, "QUICK_SECONDS", 60)
    yield (opened := new_tab())
    opened.workspace.stop_jobs()
