"""The Documents part of the Data page: adding documents, the list, and what was read."""

from collections.abc import Callable, Sequence

import streamlit as st

from corewalk.app.controllers.data import (
    BY_CONTENT,
    AddDocuments,
    AddText,
    DataPage,
    Library,
    LoadFiles,
    RemoveDocuments,
    counts,
    file_name,
)
from corewalk.app.controllers.events import Change, Event, Go, Select
from corewalk.app.streamlit import components, controls, safe
from corewalk.app.streamlit.components import Message, fill
from corewalk.app.views.editor import documents_data
from corewalk.app.workspace.samples import as_own, is_sample, samples
from corewalk.core import limits
from corewalk.display.words import counted, first_few, shorten
from corewalk.formats.registry import FORMATS, WRITE_FORMATS, title_of
from corewalk.formats.source import BOOK_WORDS
from corewalk.formats.writing import file_content
from corewalk.lab import teaching_corpus
from corewalk.models.entities import gold_name
from corewalk.text.document import Document

_FIRST_MENTIONS = 8
_MOST_MESSAGES = 20
_FORMATS_HELP = (
    f"The formats are: {', '.join(format.title for format in FORMATS.values())}. "
    "A table needs a `mention` column, and brackets look like `[Ada]1 sold [her]1 boat`. "
    "In plain text, a model proposes the mentions. The built-in features are for English."
)


def draw(page: DataPage) -> None:
    data = page.data()
    adding, listing, details = st.columns([30, 42, 28], gap="medium")
    with adding:
        _add(page)
        _report(data)
    with listing:
        _list(page, data)
    if data.selected is not None:
        with details:
            _details(page, data.selected)


def _add(page: DataPage) -> None:
    ways, way = ["Files", "Folder", "Paste", "Samples"], page.state.way
    controls.switch(page, "way", "Add documents", ways, help="New documents are added to the list.")
    if way == "Samples":
        _samples(page)
        return
    if way == "Paste":
        controls.field(
            page,
            "text",
            st.text_area,
            "Text in any format",
            height=170,
            placeholder="Ada Quill sold her boat. It leaked.\n\nor, with the mentions marked:\n"
            "[Ada Quill]1 sold [[her]1 boat]2. [It]2 leaked.",
            help=_FORMATS_HELP,
        )
    else:
        label = "Files or zips" if way == "Files" else "A folder of files"
        controls.uploader(
            page,
            f"{label}, up to {limits.FILE_BYTES // 2**20} MB each",
            LoadFiles,
            key=way.lower(),
            accept_multiple_files=True if way == "Files" else "directory",
            help=_FORMATS_HELP,
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        controls.field(
            page,
            "format",
            st.selectbox,
            "Format",
            [BY_CONTENT, *FORMATS],
            value=page.state.format if page.state.format in FORMATS else BY_CONTENT,
            format_func=lambda name: FORMATS[name].title if name in FORMATS else "detect it",
            help="If the format is detected wrongly, choose it here before you add the text.",
        )
        controls.field(
            page,
            "mentions",
            st.selectbox,
            "Mentions",
            ["auto", "all", "literary"],
            format_func=lambda kind: "by its length" if kind == "auto" else kind,
            help="What to find in plain text. **all** is every referring phrase; **literary** is people, "
            f"places, organisations and vehicles, the default for a text of {BOOK_WORDS:,} words or more.",
        )
    if way == "Paste":
        controls.button(
            page, "Add the text", AddText(), type="primary", help="Read the text as a new document."
        )


def _samples(page: DataPage) -> None:
    with st.container(gap="xsmall"):
        for name, sample in samples().items():
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                hint = "Load this sample, and select it."
                controls.button(
                    page, safe.markdown(name), AddDocuments([sample.document]), help=hint, width=130
                )
                st.container(width="stretch").caption(safe.sentence(sample.shows))
        with st.container(horizontal=True):
            controls.button(
                page,
                "Add all samples",
                AddDocuments([sample.document for sample in samples().values()]),
                help="Load every sample that is not loaded, or that you have edited.",
            )
            controls.button(
                page,
                "Add the teaching corpus",
                lambda: AddDocuments(list(map(as_own, teaching_corpus()))),
                help="148 short texts to train on. A language model wrote and labelled them.",
            )


def _report(data: Library) -> None:
    report = data.report
    if report.summary:
        st.success(safe.markdown(report.summary))
    for failure in report.failures[:3]:
        st.error(safe.sentence(failure))
    # The selected document's warnings are shown in its details, so they are not repeated here.
    shown = data.selected.warnings if data.selected else ()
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


def _list(page: DataPage, data: Library) -> None:
    documents = data.documents
    if not documents:
        st.info("Nothing is loaded. Drop a file on the left, paste some text, or pick a sample.")
        return

    def event_of(message: Message) -> Event | None:
        if "select" in message:
            return Select(message["select"])
        listed = [document for document in documents if document.name == message["remove"]]
        return RemoveDocuments(listed) if listed else None

    st.caption(f"{counted(len(documents), 'document')}: {counts(documents)}")
    rows = documents_data(documents, data.selected)
    components.mount("documents", rows, key="documents", on=(page, event_of), max_height=fill(17.5))
    with st.container(horizontal=True):
        _download(page, "Download all", "write_all", documents)
        loaded_samples, hint = list(filter(is_sample, documents)), "Undo brings them back."
        controls.button(
            page,
            "Remove samples",
            RemoveDocuments(loaded_samples),
            disabled=not loaded_samples,
            help=f"Keep only your own documents. {hint}",
        )
        controls.button(page, "Remove all", RemoveDocuments(list(documents)), help=f"Empty the list. {hint}")


def _details(page: DataPage, document: Document) -> None:
    st.markdown(f"**{safe.markdown(document.name)}**")
    if is_sample(document):
        origin = f"A sample, labelled by a language model. {samples()[document.name].shows.rstrip('.')}."
    else:
        origin = f"Read as {title}." if (title := title_of(document)) else ""
    extras = {
        "Attributes": list(document.attributes),
        "Pair features": list(document.pair_features or ()),
        "Speakers": list(filter(None, dict.fromkeys(document.speakers or ()))),
    }
    lines = [origin, f"{counts([document])}."]
    lines += [f"{kind}: {first_few(names, 6)}" for kind, names in extras.items() if names]
    if document.predicted_labels is not None:
        lines.append("It has another system's predicted clusters.")
    st.caption("  \n".join(safe.markdown(line) for line in lines if line))
    with st.container(horizontal=True):
        hint = "See its walk graph, and move the weights."
        controls.button(page, "Open in Explore", Go("explore"), type="primary", help=hint)
        controls.button(page, "Who is who", Go("entities"), help="See its entities, and correct them.")
        controls.button(
            page, "Edit it", Change("part", "Edit"), help="Change its mentions, gold clusters or words."
        )
        _download(page, "Download", "write_one", [document])
    _messages(st.warning, document.warnings)
    if document.mentions:
        _first_mentions(document)


def _first_mentions(document: Document) -> None:
    rows = ["| | First mentions | Gold cluster |", "| --: | --- | --- |"]
    for mention, (first, last) in enumerate(document.mentions[:_FIRST_MENTIONS]):
        label = document.label_numbers[mention]
        words = safe.markdown(shorten(" ".join(document.tokens[first : last + 1]), 40))
        cluster = safe.markdown(shorten(gold_name(document, mention), 20)) if label >= 0 else "none"
        rows.append(f"| {mention} | {words} | {cluster} |")
    st.markdown("\n".join(rows))


def _download(page: DataPage, label: str, field: str, documents: Sequence[Document]) -> None:
    popover = st.popover(label, key=f"data-{label}", on_change="rerun", help="Choose a format, and save.")
    if not popover.open:
        return
    with popover, st.container(width=400), safe.refusals():
        format = getattr(page.state, field) if getattr(page.state, field) in WRITE_FORMATS else "jsonl"
        hint = "jsonl keeps everything. For other formats, a warning says what is left out."
        controls.switch(page, field, "Write as", WRITE_FORMATS, value=format, help=hint)
        download, name = page.download(documents, format), file_name(documents, format)
        _messages(st.warning, download.losses)
        st.download_button(
            f"Save {safe.markdown(name)}",
            file_content(download.text, format),
            name,
            key=f"data-save-{label}",
            type="primary",
            on_click="ignore",
            help="The file has your edits. A text that you corrected has the clusters that Entities shows.",
        )
        if download.corrections is not None:
            st.download_button(
                "Save the corrections",
                download.corrections,
                "corrections.json",
                key=f"data-corrections-{label}",
                on_click="ignore",
                help="The corrections themselves, which Entities and `--corrections` can read again.",
            )
