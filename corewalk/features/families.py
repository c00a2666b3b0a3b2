"""The weights of a feature set, sorted into about ten families that can be scaled as wholes.

A built-in feature that compares two mentions joins the family that lists its module. A feature that reads
only one mention joins `mention` or `target`. To put a feature anywhere else, list its name with that family.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from corewalk.features.encoding import columns_of
from corewalk.features.extras import Conjunction
from corewalk.features.feature import Feature
from corewalk.features.feature_set import FeatureSet


class Family(NamedTuple):
    """`features` and `modules` are names, with spaces between them."""

    title: str
    help: str
    features: str = ""
    modules: str = ""


# A weight that crosses several features belongs to whichever of their families comes first here. The last two
# describe one mention alone, so in a crossed weight they only say when a comparison counts.
FAMILIES = {
    "own": Family("Your own features", "The features that you wrote, or that the document brings."),
    "encoder": Family("The encoder", "What the pretrained encoder makes of the two.", modules="encoder"),
    "distance": Family(
        "Distance",
        "How far apart the two mentions are, and which comes first.",
        "sentences_apart mentions_apart fitting_distance mentions_ahead j_latest "
        "sentence_distance pronoun_distance forward_distance points_forward name_follows",
    ),
    "words": Family(
        "The same words",
        "How the words of the two mentions match: “an old ferry” and “the ferry”.",
        "same_text same_head name_alias same_pronoun",
        modules="names",
    ),
    "gender": Family(
        "Gender and number",
        "Whether the two agree: man or woman, one or several, person, place or thing.",
        "gender_agrees gender_differs number_differs person_differs entity_sexes i_sort j_sort",
        modules="meaning",
    ),
    "names": Family(
        "Names",
        "Moves to a name, and whether two names can mean one person.",
        "pronoun_to_name j_name_use",
        modules="names_first",
    ),
    "speakers": Family(
        "Who is speaking",
        "Who says each mention and to whom, and so whom “I” and “you” mean.",
        "same_speaker speaker_clue j_speaker_clue speaker_cue address_cue",
        modules="dialogue turns",
    ),
    "grammar": Family(
        "Sentence structure",
        "How a sentence ties the two (“Ada, the pilot”, “herself”), and which mention is its subject.",
        "nested pronoun_to_subject bound subject_cue",
        modules="constructions grammar",
    ),
    "guess": Family(
        "A first guess by rules",
        "Whether a quick first pass, by fixed rules, takes the two for one entity.",
        modules="entities cues",
    ),
    "target": Family("What the target is like", "Whether the mention moved to is a likely one to refer to."),
    "mention": Family(
        "New or already known",
        "Whether the mention refers to anything at all, as “she” does and “a sailor” seldom does.",
        "constant from_pronoun from_name from_indefinite",
    ),
}
# A family's slider is moved, undone and stored like a weight's, under this name.
FAMILY_SLIDERS = {family: f"family:{family}" for family in FAMILIES}
_BY_NAME = {name: key for key, family in FAMILIES.items() for name in family.features.split()}
_BY_MODULE = {name: key for key, family in FAMILIES.items() for name in family.modules.split()}


@lru_cache(maxsize=64)
def families_of(features: FeatureSet) -> Mapping[str, str]:
    """Each weight's family, by the weight's name. `stop` is no feature's weight, and is in no family."""
    order = list(FAMILIES)
    found = dict.fromkeys(features.names, "own")
    for term in features.terms:
        found |= dict.fromkeys(columns_of(term), min(map(_family_of, term), key=order.index))
    for extra in features.extras:
        if isinstance(extra, Conjunction):
            found[extra.name] = min((found[part] for part in extra.parts), key=order.index)
    return found


def scaled_weights(
    features: FeatureSet, weights: Mapping[str, float], factors: Mapping[str, float]
) -> dict[str, float]:
    """The weights of the families in `factors`, each times its family's factor."""
    # Adding 0 turns −0 into 0.
    return {
        name: weights[name] * factors[family] + 0.0
        for name, family in families_of(features).items()
        if family in factors
    }


def _family_of(feature: Feature) -> str:
    if feature.name in _BY_NAME:
        return _BY_NAME[feature.name]
    if feature.reads != "ij":
        return "mention" if feature.reads == "i" else "target"
    return _BY_MODULE[feature.function.__module__.rpartition(".")[2]]
