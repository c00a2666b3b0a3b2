"""The Documents part of the Data page: adding documents, the list, and what was read."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from corewalk.core import limits
from corewalk.debugging.wording import counted
from corewalk.display.words import shorten
from corewalk.formats import FORMAT_TITLES, READ_FORMATS, WRITE_FORMATS
from corewalk.formats.writing import write
from corewalk.text.document import Document
from corewalk.ui import components, controls, navigation, safe
from corewalk.ui.components import Event, fill
from corewalk.ui.pages.data import actions
from corewalk.ui.session import workspace
from corewalk.views.editor import documents_data
from corewalk.workspace.samples import is_sample, samples

_FIRST_MENTIONS = 8
_MOST_MESSAGES = 20
_SERVER_LIMIT = '[data-testid="stMain"] [data-testid="stFileUploaderDropzoneInstructions"]'
_BY_CONTENT = "auto"
_FORMATS_HELP = (
    "CoNLL-2012, CoNLL-U, JSON or JSON lines, a table with a `mention` column, brackets such as "
    "`[Ada]1 sold [her]1 boat`, or plain text, whose mentions are proposed. The features are for English."
)


def draw() -> None:
    document = workspace().document
    adding, listing, details = st.columns([30, 42, 28], gap="medium")
    with adding:
        _add()
        _report()
    with listing:
        _list()
    if document is not None:
        with details:
            _details(document)


def uploader(
    label: str, on_files: Callable[[list[tuple[str, bytes]]], None], *, key: str, **settings: Any
) -> None:
    """Hands the files over and is empty again, so that their bytes are not held twice."""
    turn = st.session_state.setdefault("data-uploads", 0)

    def hear() -> None:
        files = st.session_state[f"data-{key}-{turn}"]
        if files:
            st.session_state["data-uploads"] += 1
            on_files(
                [(file.name, file.getvalue()) for file in (files if isinstance(files, list) else [files])]
            )

    st.file_uploader(label, key=f"data-{key}-{turn}", on_change=safe.guarded(hear), **settings)


def _add() -> None:
    space = workspace()
    way = controls.switch(
        "Add documents",
        ["Files", "Folder", "Paste", "Samples"],
        key="data.way",
        help="New documents join those that are loaded.",
    )
    if way == "Samples":
        _samples()
        return

    def load(files: Sequence[tuple[str, bytes | str]]) -> None:
        format = st.session_state["data.format"]
        actions.load_files(space, files, None if format == _BY_CONTENT else format)

    if way == "Paste":
        controls.remembered(
            st.text_area,
            "Text in any format",
            key="data.text",
            default="",
            height=170,
            placeholder="Ada Quill sold her boat. It leaked.\n\nor, with the mentions marked:\n"
            "[Ada Quill]1 sold [[her]1 boat]2. [It]2 leaked.",
            help=_FORMATS_HELP,
        )
    else:
        # The server's larger limit stays, since the browser would drop a file past ours without a trace.
        st.html(f"<style>{_SERVER_LIMIT} {{ display: none; }}</style>")
        label = "Files or zips" if way == "Files" else "A folder of files"
        uploader(
            f"{label}, up to {limits.FILE_BYTES // 2**20} MB each",
            load,
            key=way.lower(),
            accept_multiple_files=True if way == "Files" else "directory",
            help=_FORMATS_HELP,
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        controls.remembered(
            st.selectbox,
            "Format",
            [_BY_CONTENT, *READ_FORMATS],
            key="data.format",
            default=_BY_CONTENT,
            format_func=lambda name: FORMAT_TITLES.get(name, "told by content"),
            help="Name the format, before you add the text, only where its content misleads.",
        )
        if way == "Paste":
            st.button(
                "Add the text",
                type="primary",
                help="Read the text as a new document.",
                on_click=lambda: load([("pasted", st.session_state["data.text"])]),
            )


def _samples() -> None:
    space = workspace()
    with st.container(gap="xsmall"):
        for name, sample in samples().items():
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.button(
                    safe.markdown(name),
                    help="Load this sample, and select it.",
                    width=130,
                    on_click=safe.guarded(space.add_documents),
                    args=([sample.document],),
                )
                st.container(width="stretch").caption(safe.sentence(sample.shows))
        st.button(
            "Add all samples",
            help="Load every sample that is not loaded, or that you have edited.",
            on_click=safe.guarded(space.add_documents),
            args=([sample.document for sample in samples().values()],),
        )


def _report() -> None:
    space = workspace()
    report = actions.last_report(space)
    if report.summary:
        st.success(safe.markdown(report.summary))
    for failure in report.failures[:3]:
        st.error(safe.sentence(failure))
    # Those of the selected document stand beside it.
    shown = space.document.warnings if space.document else ()
    for noun, messages in (
        ("more refusal", report.failures[3:]),
        ("warning", [warning for warning in report.warnings if warning not in shown]),
    ):
        if messages:
            with st.expander(counted(len(messages), noun), expanded=len(messages) < 3):
                _messages(st.caption, messages)


def _messages(show: Callable[[str], object], messages: Sequence[str]) -> None:
    for message in messages[:_MOST_MESSAGES]:
        show(safe.sentence(message))
    if len(messages) > _MOST_MESSAGES:
        st.caption(f"And {len(messages) - _MOST_MESSAGES:,} more, which `corewalk convert` prints.")


def _list() -> None:
    space = workspace()
    if not space.documents:
        st.info("Nothing is loaded. Drop a file on the left, paste some text, or pick a sample.")
        return

    def hear(event: Event) -> None:
        if "select" in event:
            space.select(event["select"])
        else:
            actions.remove(space, [event["remove"]])

    st.caption(f"{counted(len(space.documents), 'document')}: {actions.counts(space.documents)}")
    components.mount(
        "documents",
        documents_data(space.documents, space.document),
        key="documents",
        on_event=hear,
        max_height=fill(14.5),
    )
    with st.container(horizontal=True):
        _download("Download all", space.documents)
        for label, names, help in (
            ("Remove samples", [d.name for d in space.documents if is_sample(d)], "Keep only your own"),
            ("Remove all", [d.name for d in space.documents], "Empty the list"),
        ):
            st.button(
                label,
                disabled=not names,
                help=f"{help}. Undo brings them back.",
                on_click=actions.remove,
                args=(space, names),
            )


def _details(document: Document) -> None:
    space = workspace()
    st.markdown(f"**{safe.markdown(document.name)}**")
    if is_sample(document):
        origin = f"A model-labelled sample. {samples()[document.name].shows.rstrip('.')}."
    else:
        origin = f"Read as {FORMAT_TITLES[document.format]}." if document.format in FORMAT_TITLES else ""
    extras = {
        "Attributes": list(document.attributes),
        "Pair features": list(document.pair_features or ()),
        "Speakers": list(filter(None, dict.fromkeys(document.speakers or ()))),
    }
    lines = [origin, f"{actions.counts([document])}."]
    lines += [
        f"{kind}: {', '.join(names[:6])}{', …' * (len(names) > 6)}" for kind, names in extras.items() if names
    ]
    if document.predicted_labels is not None:
        lines.append("It has another system's predicted clusters.")
    st.caption("  \n".join(safe.markdown(line) for line in lines if line))
    with st.container(horizontal=True):
        if st.button("Open in Explore", type="primary", help="See its walk graph, and move the weights."):
            space.select(document.name)
            navigation.go("explore")
        st.button(
            "Edit it",
            help="Change its mentions, gold clusters or words.",
            on_click=space.view.update,
            args=({"data.part": "Edit"},),
        )
        _download("Download", [document])
    _messages(st.warning, document.warnings)
    if document.mentions:
        _first_mentions(document)


def _first_mentions(document: Document) -> None:
    rows = ["| | First mentions | Gold cluster |", "| --: | --- | --: |"]
    for mention, (first, last) in enumerate(document.mentions[:_FIRST_MENTIONS]):
        label = document.label_numbers[mention]
        words = safe.markdown(shorten(" ".join(document.tokens[first : last + 1]), 40))
        rows.append(f"| {mention} | {words} | {document.gold_groups[label][0] if label >= 0 else 'none'} |")
    st.markdown("\n".join(rows))


def _download(label: str, documents: Sequence[Document]) -> None:
    popover = st.popover(label, key=f"data-{label}", on_change="rerun", help="In any of five formats.")
    if not popover.open:
        return
    with popover, st.container(width=400), safe.refusals():
        format = controls.switch(
            "Write as",
            WRITE_FORMATS,
            key=f"data.{label.lower()}",
            help="jsonl keeps everything; the others say what they leave out.",
        )
        text, losses = write(documents, format)
        _messages(st.warning, losses)
        name = actions.file_name(documents, format)
        st.download_button(
            f"Save {safe.markdown(name)}",
            # Without a byte order mark, Excel reads UTF-8 as its own encoding.
            text.encode("utf-8-sig" if format == "csv" else "utf-8"),
            name,
            key=f"data-save-{label}",
            type="primary",
            on_click="ignore",
            help="Your edits are in it.",
        )
