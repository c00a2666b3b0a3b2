"""The roots that a training learned, and training again with one pinned."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from corewalk.app.controllers.debug import learned
from corewalk.app.controllers.debug.page import DebugPage
from corewalk.app.controllers.debug.state import TrainNow
from corewalk.app.controllers.events import Change, UseRun
from corewalk.app.streamlit import components, controls, host, navigation, safe
from corewalk.app.streamlit.components import fill
from corewalk.app.streamlit.pages.debug import parts
from corewalk.app.views.ranked import cluster_card, cluster_id
from corewalk.app.workspace import TrainingRun
from corewalk.debugging.learned_roots import FLAGS, LearnedRoot, collapse
from corewalk.debugging.wording import named, points
from corewalk.display.words import counted
from corewalk.figures.debug.shares import collapse_spec, shares_spec
from corewalk.models import Fit

_SUMMARY_HELP = (
    "For each run: how many gold clusters have several mentions, and how often the learned root (the member "
    "with the largest ρ) is the first mention, a name or a pronoun. A root can be both first and a name."
)
_WAYS = {
    "same": (" and train again", "Train with the same options and the updated pins."),
    "reward": (", and train with reward", "Members before a pinned root then earn 0 instead of −∞."),
    "full": (", and train on the full graph", "On that graph a walk can move forward to the pin."),
}


def section(page: DebugPage, toolbar: DeltaGenerator) -> None:
    runs, name = learned.walk_runs(page)
    if name is None:
        _nothing_trained(page)
        return
    with toolbar:
        controls.field(
            page,
            "run",
            st.selectbox,
            "Run",
            list(runs),
            value=name,
            format_func=lambda name: f"{name}: {runs[name].options.objective}, {runs[name].options.graph}",
            help="A training of the walk model. The max-antecedent model learns no roots.",
            label_visibility="collapsed",
            width=250,
        )
    run = runs[name]
    if run.running:
        _wait_for(page, run)
    elif run.result is None:
        st.error(safe.sentence(run.error))
    else:
        with toolbar:
            hint, in_use = "Show this model in Errors and in Explore.", page.tab.edited.name == name
            controls.button(page, "Use this model", UseRun(name, run.result), help=hint, disabled=in_use)
        _clusters(page, run.result, _summary(page, name, run.result))


def _nothing_trained(page: DebugPage) -> None:
    if not any(document.has_gold for document in page.workspace.documents):
        navigation.nothing_to_show("Roots are learned from gold clusters, and no loaded document has any.")
        return
    st.info("Roots are learned in a training of the walk model, and there is none yet.")
    with st.container(horizontal=True, vertical_alignment="center"):
        hint = "Train on the labelled documents, with the default options and no pins."
        controls.button(page, "Train now", TrainNow(), type="primary", help=hint)
        st.page_link(navigation.page("train"), label="Go to Train", help="Choose documents and options.")


@host.polling
def _wait_for(page: DebugPage, run: TrainingRun) -> None:
    if not run.running:
        st.rerun(scope="app")
    latest = "".join(
        f": step {len(run.steps) - 1} of {step.stage}, objective {step.objective:.6g}"
        for step in run.steps[-1:]
    )
    st.info(f"Training{latest}.")
    controls.stop_button(page, [run], "Stop now, and keep the best point so far.")


def _summary(page: DebugPage, shown: str, fit: Fit) -> float:
    """Draw the table of runs. Returns its height in rem, so that the lists below can fit."""
    rows = [
        [
            f"{name}: {own.options.graph}" + (" (shown)" if name == shown else ""),
            f"{counts.clusters:,}",
            f"{counts.first_mentions:,}",
            f"{counts.names:,} of {counts.named:,}",
            f"{counts.pronouns:,}",
        ]
        for name, (own, counts) in learned.summary(page).items()
    ]
    with st.container(horizontal=True, gap="small"):
        with st.container(width="content"):
            parts.table(["Learned roots of", "clusters", "first mentions", "names", "pronouns"], rows)
        with st.container(horizontal=True, width="content", gap="xsmall", vertical_alignment="center"):
            st.caption(
                "Names are counted among the clusters that have one.", help=_SUMMARY_HELP, width="content"
            )
            for graph, event in learned.graphs_to_compare(page, fit).items():
                hint = "Train on the same documents with the same options and no pins, to compare the roots."
                controls.button(page, f"Train on {graph}", event, help=hint)
    return 4.2 + 2.4 * min(len(rows), 3)


def _clusters(page: DebugPage, fit: Fit, taken: float) -> None:
    with st.spinner("Decoding the training documents"):
        found = learned.clusters_of(page, fit)
    clusters, shown = found.clusters, found.shown
    listing, detail = st.columns([24, 76], gap="small")
    with listing:
        controls.field(
            page,
            "flags",
            st.pills,
            f"{sum(each.cost > 0 for each in clusters):,} of {counted(len(clusters), 'cluster')} cost F1",
            list(FLAGS),
            selection_mode="multi",
            help="Clusters are sorted by their costliest error on the training documents. Each button shows "
            "only the clusters with that flag.\n\n"
            + "\n\n".join(f"**{f}**: {line}" for f, line in FLAGS.items()),
        )
        parts.cards(
            page,
            found.listed,
            partial(cluster_card, fit=fit),
            key="debug-clusters",
            empty="No cluster has these flags." if clusters else "No training cluster has two mentions.",
            height=fill(11.8 + taken),
            picked=shown and cluster_id(shown, fit),
            on_pick=partial(Change, "cluster"),
        )
    with detail:
        if cause := collapse(fit):
            words, plot = st.columns(2, vertical_alignment="center")
            words.warning(safe.sentence(cause[0].upper() + cause[1:]))
            with plot:
                components.plot(collapse_spec(*page.own_root_history(fit)), key="collapse", height="13rem")
        if shown is not None:
            _cluster(page, fit, shown, 32 if cause else 19.5 + taken)


def _cluster(page: DebugPage, fit: Fit, cluster: LearnedRoot, taken: float) -> None:
    document = fit.documents[cluster.document]
    favoured, decoded = (safe.markdown(named(document, root)) for root in (cluster.learned, cluster.decoded))
    pinned = cluster.learned in (fit.options.pins or {}).get(document.name, ())
    how = (
        "The root was pinned on"
        if pinned
        else "The root was fixed on"
        if fit.options.roots == "first"
        else "Training favours"
    )
    flags = " ".join(FLAGS[flag] for flag in cluster.flags) or "No flags."
    if cluster.cost:
        flags += f" Fixing its costliest error gains {points(cluster.cost)} F1."
    st.markdown(
        f"{how} **{favoured}**. Decoding gives the root **{decoded}** to {cluster.agreeing:,} of the "
        f"{len(cluster.members):,} members.  \n:small[{flags}]"
    )
    components.plot(shares_spec(fit, cluster), key="root-shares", height=fill(taken))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        mention = learned.root_to_pin(page, cluster)
        controls.field(
            page,
            "pin",
            st.selectbox,
            "Root to pin",
            list(cluster.members),
            value=mention,
            format_func=lambda member: named(document, member),
            help="Any member of this cluster. The default is its first name, if it has one.",
            width=250,
        )
        ways = learned.ways_to_train_again(page, fit, cluster, mention)
        if "same" not in ways:
            st.caption("Earlier members cannot walk to a pinned root, so log-reward would be −∞.", width=230)
        for way, event in ways.items():
            label, hint = _WAYS[way]
            controls.button(page, ("Pin" if event.pinned else "Free") + label, event, help=hint)
