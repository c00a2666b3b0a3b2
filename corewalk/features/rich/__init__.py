"""The `rich` features: which of them stand alone, and which are crossed.

A crossed term has a weight for each combination of its features' levels. A model file lists its
terms by name, so this list may change without breaking a saved model.
"""

from corewalk.features import basic
from corewalk.features.encoding import Term
from corewalk.features.rich import context, dialogue, entities, grammar, meaning, names, word_tables
from corewalk.features.rich.constructions import construction
from corewalk.features.rich.grammar import i_kind, j_kind
from corewalk.features.rich.names import word_match

TERMS: tuple[Term, ...] = (
    # What mention i is like: whether it refers back at all.
    (grammar.i_form,),
    (grammar.i_role,),
    (grammar.i_length,),
    (names.i_novelty,),
    (meaning.i_noun,),
    (word_tables.head_refers,),
    (i_kind, grammar.i_role),
    (grammar.i_phrase_kind, grammar.i_length),
    (grammar.i_phrase_kind, names.i_novelty),
    (grammar.i_phrase_kind, meaning.i_noun),
    (i_kind, entities.i_future),
    (grammar.i_phrase_kind, context.i_modifier),
    (grammar.i_form, context.i_tense),
    (grammar.i_phrase_kind, meaning.i_broad_sort),
    # What mention j is like: whether it is a likely antecedent.
    (grammar.j_form,),
    (grammar.j_role,),
    (entities.j_prominence,),
    (i_kind, j_kind),
    (i_kind, grammar.j_role),
    (i_kind, grammar.j_length),
    (i_kind, names.j_novelty),
    (i_kind, entities.j_prominence),
    (i_kind, context.j_nesting),
    (i_kind, entities.j_known_as),
    # How their words match.
    (word_match,),
    (entities.sentences_apart,),
    (word_match, grammar.i_phrase_kind),
    (word_match, entities.sentences_apart),
    (word_match, word_tables.head_repeats),
    (word_match, meaning.i_noun),
    (names.head_distance,),
    (grammar.i_phrase_kind, names.head_distance),
    (entities.owners, basic.same_head),
    # How the sentence, and the first pass by rules, tie them.
    (construction,),
    (construction, i_kind),
    (construction, j_kind),
    (construction, grammar.which_are_names),
    (entities.guess,),
    (entities.guess, i_kind, j_kind),
    (entities.bound, i_kind, entities.i_case),
    (i_kind, entities.j_latest),
    # Whether they can be the same sort of thing, and how far apart they are.
    (meaning.sort_fit,),
    (i_kind, meaning.sort_fit),
    (meaning.sort_fit, grammar.which_are_names),
    (meaning.i_sort, meaning.j_sort),
    (entities.mentions_apart,),
    (meaning.fitting_distance,),
    (i_kind, entities.mentions_apart),
    (i_kind, entities.sentences_apart),
    # Who speaks to whom; agreement; direction.
    (dialogue.i_part, dialogue.j_part, dialogue.voices),
    (dialogue.i_part, dialogue.participant),
    (dialogue.i_part, dialogue.speaker_clue, entities.guess),
    (dialogue.j_part, dialogue.j_speaker_clue, entities.guess),
    (dialogue.i_part, entities.entity_sexes),
    (basic.same_pronoun,),
    (basic.gender_differs,),
    (basic.number_differs,),
    (basic.points_forward,),
    (basic.points_forward, i_kind),
    (basic.name_follows,),
    (basic.constant,),
)
