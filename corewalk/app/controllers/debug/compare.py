"""The two systems that Compare sets side by side."""

from corewalk.app.controllers.debug.page import DebugPage
from corewalk.app.controllers.debug.state import IN_USE
from corewalk.display.words import counted


def systems(page: DebugPage) -> tuple[list[str], list[str]]:
    """The names of all systems that can be compared, and of the two that are selected."""
    edited, models = page.tab.edited, page.workspace.state.model_names(page.tab.document)
    offered = [IN_USE, *models, *page.responses()]
    # By default, compare moved weights with the model that they were moved from.
    other = IN_USE if edited.changes else next((name for name in models if name != edited.name), edited.name)
    pairs = (page.state.first, edited.name), (page.state.second, other)
    return offered, [picked if picked is not None and picked in offered else usual for picked, usual in pairs]


def response_notes(page: DebugPage) -> list[str]:
    """The response file's name and size, followed by its warnings."""
    if (response := page.workspace.state.response) is None:
        return []
    return [f"{response.name} covers {counted(len(response.clusters), 'document')}", *response.notes]
