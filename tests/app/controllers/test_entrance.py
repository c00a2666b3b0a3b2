"""What a newcomer meets first, and the clicks of the state diagram."""

import json
import re
from urllib.parse import parse_qs

import pytest

from corewalk.app.controllers.data import ChangeWord, DataPage, ReadText
from corewalk.app.controllers.events import UseRun
from corewalk.app.controllers.explore import OpenLink, Release
from corewalk.app.controllers.train.page import TrainPage
from corewalk.app.lessons import lessons
from corewalk.app.snapshots.links import link_query
from corewalk.app.workspace.samples import samples
from tests.app.controllers.support import act, add, choose, explore, model_of, move, new_tab, refused, train
from tests.figures.test_state_diagrams import SAGA, clicks


def figure(page):
    return json.loads(page.data().plot["figure"])


def test_a_pasted_text_opens_at_its_largest_entity_and_a_refused_one_stays_in_the_box(tab):
    page = choose(tab.page(DataPage), text="The sun rose. Ada Quill sold her boat. She was sad.")
    act(page, ReadText())
    assert (figure(explore(tab))["layout"]["meta"]["title"], page.state.text) == ("Ada Quill: 3 mentions", "")
    assert "nothing to read" in refused(page, ReadText())
    assert "never closes" in refused(choose(page, text="[Ada]1 sold [her"), ReadText())
    assert page.state.text == "[Ada]1 sold [her"


@pytest.mark.parametrize("name", samples())
def test_the_change_that_the_editor_suggests_changes_the_root(tab, name):
    explore(tab, name)
    page, document = tab.page(DataPage), tab.document
    mention, word = re.search(r"\(mention (\d+)\) to “(\w+)”", page.editor(document).caption).groups()
    act(page, ChangeWord(document, document.mentions[int(mention)][0], word))
    before, after = (model_of(tab).resolve(each).roots[int(mention)] for each in (document, tab.document))
    assert before != after


def test_train_opens_on_the_run_that_its_button_would_make(tab):
    page = tab.page(TrainPage)
    runs = page.data().runs
    act(page, UseRun(runs.name, runs.shown.result))
    assert model_of(tab).weights == train(new_tab(), documents="all")[1].model.weights


def test_a_click_unfolds_a_state_until_another_mention_is_selected(tab):
    add(tab, SAGA)
    page = explore(tab, clusters="gold")
    folded = next(click for click in clicks(figure(page)) if click["unfolded"])
    act(page, page.event_of({"customdata": folded}))
    assert (page.snapshot().mention, page.snapshot().unfolded) == (folded["mention"], 1)
    assert explore(tab, SAGA.name, 3).snapshot().unfolded == 0


def test_a_link_keeps_the_unfolding(tab):
    page = explore(tab)
    act(page, OpenLink(parse_qs("sample=news&mention=22&unfolded=2")))
    assert "unfolded=2" in link_query(page.snapshot())
    assert "damaged" in refused(page, OpenLink(parse_qs("sample=news&unfolded=-1")))


def test_the_gallery_follows_a_weight_and_a_click_enlarges_a_cluster(tab):
    page = explore(tab, "chain", picture="Gallery")
    act(page, page.event_of({"customdata": clicks(figure(page))[1]}))
    assert figure(page)["layout"]["meta"]["title"] == "an old ferry: 2 mentions"
    move(tab, stop=30)
    assert figure(explore(tab, picture="Gallery"))["layout"]["meta"]["title"] == "0 clusters and 8 singletons"


def test_walkers_add_up_and_go_with_the_selection(tab):
    page = explore(tab, "chain", 7)
    for _ in range(2):
        act(page, Release())
    assert sum(row["count"] for row in page.data().walkers["rows"]) == 200
    assert explore(tab, "chain", 2).data().walkers is None


def test_a_number_in_a_lesson_means_what_it_means_in_the_text_and_in_regions():
    ascent = lessons()["regions"].part("Valley and ridge").picture({"step": 3})
    assert "(7)" in ascent.reading
    assert ascent.text["tags"] == list(map(str, range(9)))
    listing = lessons()["finding-the-top"].part("Enumeration").picture({"region": 10})
    (fit,) = listing.opens.search.run().fits
    assert listing.reading.startswith(f"R{fit.trace[listing.opens.step].region} peaks")
