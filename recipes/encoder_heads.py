"""The encoder features as they ship: heads for all the corpora, and a finder with two styles."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from corewalk.encoder import source
from corewalk.encoder.parts import EncoderParts
from corewalk.encoder.reading import encoder_named
from corewalk.features.feature_set import FeatureSet, feature_set
from corewalk.text.document import Document
from recipes import everyday
from recipes.corpora import Corpora
from recipes.running_text import retokenized

if TYPE_CHECKING:
    from corewalk.encoder.training.finder import Finder


def trained_finder(corpora: Corpora, litbank: Sequence[Document]) -> "Finder":
    """`litbank` is the part of LitBank to train on."""
    source.fetch(source.DEFAULT)
    from corewalk.encoder.training.networks import finder_for

    gum = [*map(retokenized, corpora.gum_train), *corpora.gum_more_train]
    return finder_for(encoder_named(source.DEFAULT), {"all": gum, "literary": litbank})


def trained_features(corpora: Corpora, litbank: Sequence[Document]) -> FeatureSet:
    from corewalk.encoder.training.networks import train_networks

    finder = trained_finder(corpora, litbank)
    documents = [*litbank, *corpora.gum_train, *corpora.gum_more_train, *everyday.read("train")]
    pairs_of = partial(feature_set("rich").fit(documents).compute_for_training, graph="backward")
    trained = train_networks(source.DEFAULT, documents + corpora.gap_train, pairs_of, finder=finder)
    return replace(feature_set("encoder"), encoder=EncoderParts(source.DEFAULT, *trained))
