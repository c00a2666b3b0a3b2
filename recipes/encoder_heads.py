"""The encoder features as they ship: heads for both corpora, and a finder with a style for each."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from corewalk.encoder import source
from corewalk.encoder.parts import EncoderParts
from corewalk.english.tokenizer import tokenize
from corewalk.features.feature_set import FeatureSet, feature_set
from corewalk.text.document import Document
from recipes.running_text import gold_spans_on, running_text


def trained_features(litbank: Sequence[Document], gum: Sequence[Document]) -> FeatureSet:
    source.fetch(source.DEFAULT)
    from corewalk.encoder.reading import encoder_named
    from corewalk.encoder.training.networks import finder_for, train_networks

    finder = finder_for(
        encoder_named(source.DEFAULT), {"all": list(map(_retokenized, gum)), "literary": litbank}
    )
    documents = [*litbank, *gum]
    pairs_of = partial(feature_set("rich").fit(documents).compute_for_training, graph="backward")
    parts = EncoderParts(source.DEFAULT, *train_networks(source.DEFAULT, documents, pairs_of, finder=finder))
    return replace(feature_set("encoder"), encoder=parts)


def _retokenized(document: Document) -> Document:
    """The finder will meet corewalk's tokens. LitBank's are much the same, but GUM splits at hyphens."""
    sentences, _ = tokenize(running_text(document))
    spans = gold_spans_on(list(chain.from_iterable(sentences)), document)
    return Document.from_tokens(sentences, filter(None, spans), name=document.name)
