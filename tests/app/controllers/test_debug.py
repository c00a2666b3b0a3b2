from copy import copy
from dataclasses import replace

import pytest

import corewalk
from corewalk.app.controllers.debug import advice, errors, learned, mention
from corewalk.app.controllers.debug.page import DebugPage
from corewalk.app.controllers.debug.state import (
    PREDICTIONS,
    ApplyFix,
    ClearFilters,
    FindFix,
    LoadResponse,
    ShowCause,
    TakeBackFix,
    TrainNow,
)
from corewalk.app.controllers.events import Pin, Undo
from tests.app.controllers.support import (
    act,
    choose,
    fork,
    model_of,
    move,
    pin,
    refused,
    reset,
    set_graph,
    use_model,
)


@pytest.fixture
def page(tab):
    return tab.page(DebugPage)


def offered(page):
    """The Apply of a fix for the costliest error."""
    error = errors.error_list(page, page.survey().report).opened
    request = mention.fix_request(page, page.explanation(page.tab.document, page.tab.mention), error)
    act(page, FindFix(request))
    offer = mention.offer(page, request, mention.chosen_fix(page, request))
    return ApplyFix(request, offer.fix, offer.preview)


def take_back(page):
    data = page.data()
    return TakeBackFix(data.model, data.document, data.fixes[0][0])


def finished(page, event):
    act(page, event)
    runs, name = learned.walk_runs(page)
    runs[name].wait()
    return runs[name].result


def test_a_fix_taken_back_on_the_full_graph_leaves_the_full_models_own_weights(tab, page):
    move(tab, nested=1)
    act(page, offered(page))
    set_graph(tab, "full")
    event = take_back(page)
    act(page, event)
    assert model_of(tab).weights == corewalk.load_model("basic", graph="full").with_weights(nested=1).weights
    refused(page, TakeBackFix(event.model, event.document, event.fix))


def test_a_fix_is_listed_only_with_its_model_and_while_its_weights_stand(tab, page):
    act(page, offered(page))
    use_model(tab, "rich")
    assert page.data().fixes == []
    use_model(tab, "basic")
    ((fix, possible),) = page.data().fixes
    assert possible
    move(tab, **dict.fromkeys(fix.after, 0))
    refused(page, take_back(page))
    reset(tab)
    assert page.data().fixes == []
    act(page, Undo())
    assert len(page.data().fixes) == 1


def test_a_fix_for_weights_that_have_since_moved_is_refused(tab, page):
    event = offered(page)
    move(tab, stop=0)
    assert "find it again" in refused(page, event)


def test_filters_that_are_on_are_told_and_can_be_cleared(page):
    report = page.survey().report
    found = errors.error_list(
        choose(page, kinds=["split"], confidence_at_most=0.5, documents=["gone"]), report
    )
    assert found.filters == ["split", "confidence 0 to 0.5"]
    assert (
        found.count
        == f"{len(report.select(kinds=['split'], confidence=(0, 0.5)))} of {len(report.errors)} errors"
    )
    act(page, ClearFilters())
    assert errors.error_list(page, report).filters == []


def test_training_again_stays_on_the_cluster_and_a_pin_can_be_freed(tab, page):
    fit = finished(page, TrainNow())
    cluster = learned.clusters_of(page, fit).shown
    member, name = cluster.members[1], fit.documents[cluster.document].name
    again = finished(page, learned.ways_to_train_again(page, fit, cluster, member)["full"])
    shown = learned.clusters_of(page, again).shown
    assert (shown.document, shown.members, shown.learned) == (cluster.document, cluster.members, member)
    assert tab.workspace.state.pins == {name: (member,)}

    (free,) = learned.ways_to_train_again(page, again, shown, learned.root_to_pin(page, shown)).values()
    assert finished(page, free).options.pins is None
    assert tab.workspace.state.pins == {}


def test_training_again_takes_the_pins_that_are_listed(tab, page):
    fit = finished(page, TrainNow())
    cluster = next(each for each in learned.clusters_of(page, fit).clusters if each.document != 0)
    pin(tab, 2)
    assert list(learned.ways_to_train_again(page, fit, cluster, cluster.members[0])) == ["reward", "full"]
    act(page, Pin(tab.document, 2, False))
    assert list(learned.ways_to_train_again(page, fit, cluster, cluster.members[0])) == ["same"]


def test_a_bad_response_is_refused_and_a_documents_own_predictions_are_one(tab, page):
    key = tab.workspace.state.find("bush")
    for content in (b"#begin document (a)\na 0 0 b (1\n#end document", b"[Nobody]1 here."):
        assert "out.txt" in refused(page, LoadResponse("out.txt", content))
    assert page.responses() == []
    tab.workspace.replace_document(key, replace(key, predicted_labels=key.labels), "predicting")
    assert page.responses() == [PREDICTIONS]
    assert page.survey(PREDICTIONS).report.conll_f1 == 1


def test_findings_are_kept_for_a_few_models_only(tab, page):
    first = page.survey()
    move(tab, stop=0)
    assert page.survey() is not first
    act(page, Undo())
    assert fork(tab).page(DebugPage).survey() is first
    for stop in range(6):
        move(tab, stop=stop)
        page.survey()
    reset(tab)
    assert page.survey().report.findings[0] is not first.report.findings[0]


def test_a_survey_that_was_cut_short_goes_on_where_it_ended(tab, page):
    parts = []

    def leave_half_way(part):
        parts.append(part)
        if len(parts) == 3:
            raise KeyboardInterrupt

    tab.on_progress = leave_half_way
    with pytest.raises(KeyboardInterrupt):
        page.survey()
    assert len(page.survey().report.findings) == len(tab.workspace.documents) == len(parts) - 1


def advised(page):
    report = advice.report_of(page)
    (job := advice.search(page, report)).wait()
    return report, advice.plotted(page, report, job.result)


def test_advice_is_plotted_applied_once_and_taken_back(page):
    move(page.tab, stop=9)
    report, shown = advised(page)
    shown.job.wait()
    assert shown.job.result.weight == shown.apply.advice.weight
    act(page, shown.apply)
    assert page.survey().report.conll_f1 == pytest.approx(report.conll_f1 + shown.apply.advice.gain)
    assert "have changed" in refused(page, copy(shown.apply))
    act(page, take_back(page))
    assert page.survey().report.conll_f1 == report.conll_f1


def test_a_cause_lists_its_errors(page):
    report = page.survey().report
    cause = report.causes[1]
    act(page, ShowCause([cause.kind, cause.source_type, cause.target_type]))
    found = errors.error_list(page, report)
    assert (tuple(found.errors), found.opened) == (cause.errors, cause.errors[0])
