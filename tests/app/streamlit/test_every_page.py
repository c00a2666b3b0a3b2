import pytest
from streamlit.testing.v1.element_tree import Widget

from corewalk.app.streamlit.navigation import TITLES


@pytest.mark.parametrize("name", TITLES)
def test_every_control_has_help(open_page, name):
    controls = [element for element in open_page(name).main if isinstance(element, Widget)]
    assert controls
    assert [control.label for control in controls if not control.proto.help] == []


@pytest.mark.parametrize("name", ["explore", "entities", "data", "train", "debug"])
def test_an_empty_workspace_says_what_to_do_next(tab, open_page, name):
    tab.workspace.remove_documents(tab.workspace.documents)
    app = open_page(name)
    assert app.info
    assert not app.error
