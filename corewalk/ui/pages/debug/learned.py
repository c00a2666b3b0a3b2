"""The roots that a training learned, and training again with one pinned."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from corewalk.debugging import learned_roots
from corewalk.debugging.learned_roots import FLAGS, LearnedRoot
from corewalk.debugging.wording import counted, named
from corewalk.figures.debug.shares import collapse_spec, shares_spec
from corewalk.models import Fit
from corewalk.ui import components, controls, navigation, safe
from corewalk.ui.components import fill
from corewalk.ui.pages.debug import parts
from corewalk.ui.pages.debug.desk import Desk
from corewalk.views.ranked import cluster_card, cluster_id
from corewalk.workspace.jobs import TrainingRun

_WAYS = {
    "same": ("Pin and train again", "Train with the same options, and all of ρ on this mention."),
    "reward": ("Pin, and train with reward", "The earlier members then earn nothing, in place of −∞."),
    "full": ("Pin, and train on the full graph", "There a walk can move forward to the pinned root."),
}


def section(desk: Desk, toolbar: DeltaGenerator) -> None:
    runs = {name: run for name, run in desk.space.runs.items() if run.options.model == "walk"}
    if not runs:
        _nothing_trained(desk)
        return
    with toolbar:
        name = controls.remembered(
            st.selectbox,
            "Run",
            list(runs),
            key="debug.run",
            default=list(runs)[-1],
            format_func=lambda name: f"{name}: {runs[name].options.objective}, {runs[name].options.graph}",
            help="A training of the walk model. The max-antecedent model learns no roots.",
            label_visibility="collapsed",
            width=280,
        )
    run = runs[name]
    if run.running:
        _wait_for(run)
    elif run.fit is None:
        st.error(safe.sentence(run.error))
    else:
        toolbar.button(
            "Use this model",
            help="Make it the model that Errors and Explore show.",
            disabled=desk.space.tuned.name == name,
            on_click=safe.guarded(desk.space.use_model),
            args=(name,),
        )
        _clusters(desk, run.fit)


def _nothing_trained(desk: Desk) -> None:
    if not any(document.has_gold for document in desk.space.documents):
        navigation.nothing_to_show("Roots are learned from gold clusters, and no loaded document has any.")
        return
    st.info("Roots are learned in a training of the walk model, and there is none yet.")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Train now",
            type="primary",
            help="On the labelled documents, with the default options.",
            on_click=safe.guarded(desk.train),
        )
        st.page_link(navigation.page("train"), label="Go to Train", help="Choose documents and options.")


@st.fragment(run_every=0.5)
def _wait_for(run: TrainingRun) -> None:
    if not run.running:
        st.rerun(scope="app")
    latest = "".join(
        f": step {len(run.steps) - 1} of {step.stage}, objective {step.objective:.6g}"
        for step in run.steps[-1:]
    )
    st.info(f"Training{latest}.")
    st.button("Stop", help="Stop now, and keep the best point so far.", on_click=run.stop)


def _clusters(desk: Desk, fit: Fit) -> None:
    with st.spinner("Decoding the training documents"):
        clusters = desk.held("learned roots", fit, lambda: learned_roots.learned_roots(fit))
    listing, detail = st.columns([24, 76], gap="small")
    with listing:
        flags = controls.remembered(
            st.pills,
            f"{counted(len(clusters), 'cluster')}, {sum(bool(each.flags) for each in clusters):,} flagged",
            list(FLAGS),
            key="debug.flags",
            default=[],
            selection_mode="multi",
            help="Show only the clusters with these flags.\n\n"
            + "\n\n".join(f"**{f}**: {line}" for f, line in FLAGS.items()),
        )
        shown = [cluster for cluster in clusters if set(flags) <= set(cluster.flags)]
        stored = desk.space.view.get("debug.cluster")
        cluster = next((each for each in clusters if cluster_id(each) == stored), next(iter(shown), None))
        parts.cards(
            desk,
            shown,
            partial(cluster_card, fit=fit),
            key="debug-clusters",
            empty="No cluster has these flags." if clusters else "No training cluster has two mentions.",
            height=fill(11.8),
            picked=cluster and cluster_id(cluster),
            on_pick=lambda identity: desk.space.view.update({"debug.cluster": identity}),
        )
    with detail:
        if cause := learned_roots.collapse(fit):
            words, plot = st.columns(2, vertical_alignment="center")
            words.warning(safe.sentence(cause[0].upper() + cause[1:]))
            with plot:
                history = desk.held("collapse", fit, lambda: learned_roots.own_root_history(fit))
                components.plot(collapse_spec(*history), key="collapse", height="13rem")
        if cluster is not None:
            _cluster(desk, fit, cluster, 32 if cause else 19.5)


def _cluster(desk: Desk, fit: Fit, cluster: LearnedRoot, taken: float) -> None:
    document = fit.documents[cluster.document]
    learned, decoded = (safe.markdown(named(document, root)) for root in (cluster.learned, cluster.decoded))
    pinned = cluster.learned in (fit.options.pins or {}).get(document.name, ())
    how = (
        "The root was pinned on"
        if pinned
        else "The root was fixed on"
        if fit.options.roots == "first"
        else "Training favours"
    )
    flags = " ".join(FLAGS[flag] for flag in cluster.flags) or "No flags."
    st.markdown(
        f"{how} **{learned}**. Decoding gives the root **{decoded}** to {cluster.agreeing:,} of the "
        f"{len(cluster.members):,} members.  \n:small[{flags}]"
    )
    components.plot(shares_spec(fit, cluster), key="root-shares", height=fill(taken))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        mention = controls.remembered(
            st.selectbox,
            "Root to pin",
            list(cluster.members),
            key="debug.pin",
            default=cluster.first_name if cluster.first_name is not None else cluster.learned,
            format_func=lambda member: named(document, member),
            help="Any member of this cluster. The first name is offered where there is one.",
            width=250,
        )
        ways = learned_roots.ways_to_pin(fit, cluster, mention)
        if "same" not in ways:
            st.caption("Earlier members cannot walk to it, so log-reward would be −∞.", width=210)
        for way, options in ways.items():
            label, hint = _WAYS[way]
            st.button(
                label,
                help=hint,
                on_click=safe.guarded(desk.train_with_pin),
                args=(fit, document, mention, options),
            )
