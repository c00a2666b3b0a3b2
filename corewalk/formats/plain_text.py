"""Plain text: it is split into sentences and tokens, and its mentions are proposed."""

from collections.abc import Iterable, Iterator

from corewalk.formats.draft import Draft
from corewalk.formats.source import Source
from corewalk.text import proposals
from corewalk.text.document import Document, Span
from corewalk.text.tokenizer import iterate_sentences


def read(text: str, source: Source) -> Iterator[Document]:
    yield from_text(text, Draft(source, None))


def from_text(text: str, draft: Draft) -> Document:
    """By spaCy where it is installed with an English model, and otherwise by the built-in rules."""
    pipeline = proposals.spacy_pipeline() if proposals.looks_english(text[:10_000].split()) else None
    if pipeline is None:
        return from_sentences(iterate_sentences(text), draft)
    return _proposed(proposals.parse_with_spacy(text, pipeline), "spaCy", draft)


def from_sentences(sentences: Iterable[tuple[str, ...]], draft: Draft) -> Document:
    return _proposed(((sentence, proposals.propose(sentence)) for sentence in sentences), "rule", draft)


def _proposed(sentences: Iterable[tuple[tuple[str, ...], list[Span]]], method: str, draft: Draft) -> Document:
    """The sentences come one at a time, so that a text past the limit is refused early."""
    draft.sentences, count = [], 0
    for sentence, spans in sentences:
        draft.sentences.append(sentence)
        for first, last in spans:
            draft.add_mention((count + first, count + last), None, draft.line)
        count += len(sentence)
    if draft.labels:
        draft.warn(
            draft.line, f"the text marks no mentions, so they are proposals made by {method}; check them"
        )
    if not proposals.looks_english([word for sentence in draft.sentences[:500] for word in sentence]):
        draft.warn(
            draft.line, "the text does not look like English, which proposals and features are made for"
        )
    return draft.finish(proposed=True)
