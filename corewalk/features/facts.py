"""Parts of a document's `Analysis`, in the form that features use.

`role(text)` has a value for each mention, and `role(i)` has the value of mention i for each pair.
`corewalk/english/analysis.py` says where each is worked out.
"""

import numpy as np

from corewalk.english.analysis import count_earlier
from corewalk.features.sides import Array, per_mention

# Weights are learned on passages of about this many mentions, so in a book things are counted that far.
PASSAGE = 300


def count_nearby(keys: Array, counted: Array | None = None, within: int = PASSAGE) -> tuple[Array, Array]:
    """For each mention, how many `counted` ones have its key `within` so many before it, and after it."""
    places = keys.astype(np.int64) * (len(keys) + within) + np.arange(len(keys))
    ordered = np.sort(places if counted is None else places[counted])
    begin, own, after, end = np.searchsorted(ordered, places + np.array([[-within], [0], [1], [within + 1]]))
    return own - begin, end - after


form = per_mention(lambda text: text.analysis.forms)
kind = per_mention(lambda text: text.analysis.kinds)
role = per_mention(lambda text: text.analysis.roles)
subject = per_mention(lambda text: text.analysis.subjects)
clause = per_mention(lambda text: text.analysis.clauses)
is_reflexive = per_mention(lambda text: text.analysis.is_reflexive)
tense = per_mention(lambda text: text.analysis.tenses)
partner = per_mention(lambda text: text.analysis.ties.partner)
link_to_partner = per_mention(lambda text: text.analysis.ties.link)
earlier_with_head = per_mention(lambda text: text.analysis.earlier_with_head)
earlier_with_bearer = per_mention(lambda text: count_earlier(text.analysis.naming.meaning.tolist()))

voice = per_mention(lambda text: text.analysis.voices)
entity = per_mention(lambda text: text.analysis.dialogue.entity)
earlier_of_entity = per_mention(lambda text: count_earlier(entity(text).tolist()))
speaker = per_mention(lambda text: text.analysis.dialogue.speaker)
hearer = per_mention(lambda text: text.analysis.dialogue.hearer)
tag = per_mention(lambda text: text.analysis.dialogue.tag)
clue = per_mention(lambda text: text.analysis.dialogue.clue)
listed_participant = per_mention(lambda text: text.analysis.participants)
answerer = per_mention(lambda text: text.analysis.answerers)

latest_subject = per_mention(lambda text: text.analysis.latest_subjects)
described = per_mention(lambda text: text.analysis.described)
is_called = per_mention(lambda text: text.analysis.is_called)
