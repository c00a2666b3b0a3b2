from corewalk.models import TrainingOptions
from corewalk.ui.session import IDLE_SECONDS, Store


def test_the_store_gives_each_visitor_their_own_and_drops_the_long_idle():
    now = [0]
    store = Store(lambda: now[0])
    first = store.open(None)
    workspace = first.workspace
    name = workspace.train(workspace.documents, TrainingOptions(restarts=200))
    assert store.open(first.key) is first
    assert store.open("chosen-by-a-stranger").key not in (first.key, "chosen-by-a-stranger")
    now[0] = IDLE_SECONDS + 1
    store.open(None)
    workspace.state.runs[name].wait()
    assert workspace.state.runs[name].result.stop_reason == "stopped"
    assert store.open(first.key) is not first


def test_a_new_tab_starts_as_the_one_that_it_names_or_else_as_the_latest():
    visit = Store().open(None)
    tabs = dict(visit.new_tab(None) for _ in range(2))
    for (key, tab), document in zip(tabs.items(), ("bush", "news"), strict=True):
        tab.select(document)
        visit.use(key, tab)
    assert [visit.new_tab(like)[1].document.name for like in (*tabs, None)] == ["bush", "news", "news"]
