"""Another system's output (a response), compared with the gold labels of the loaded documents."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from corewalk import metrics
from corewalk.core.exceptions import CorewalkError
from corewalk.debugging.ranking import ErrorReport, Findings
from corewalk.text.document import Document, Span

# The clusters that a response gives to each key document, by the document's name.
Claims = Mapping[str, Sequence[Sequence[Span]]]


def match_response(documents: Sequence[Document], response: Sequence[Document]) -> tuple[Claims, list[str]]:
    """The response's clusters for each document, and any warnings.

    Documents pair by name as in `score`, or else by their words. Unlike `score`, a document that
    the response lacks is left out: a workspace holds more than one corpus.
    """
    keys = [document for document in documents if document.has_gold]
    names, by_text = {key.name for key in keys}, {key.text_digest: key.name for key in keys}
    renamed = [
        each if each.name in names else replace(each, name=by_text.get(each.text_digest, each.name))
        for each in response
    ]
    pairs = metrics.pair_documents(keys, renamed, lambda _: None)
    answered = [key for key, answer in pairs if answer is not None]
    if not answered:
        raise CorewalkError("no document of this response is loaded with gold labels; load its key first")
    notes: list[str] = []
    pairs = metrics.pair_documents(answered, renamed, notes.append)
    return {key.name: metrics.response_clusters(answer) for key, answer in pairs}, notes


def response_errors(documents: Sequence[Document], claims: Claims) -> ErrorReport:
    """The errors and scores of a response, on the documents that it covers."""
    answered = (document for document in documents if document.has_gold and document.name in claims)
    return ErrorReport(tuple(Findings.of_response(key, claims[key.name]) for key in answered))
