"""Small English word lists, in lower case. They are model-written, not drawn from any corpus."""

from enum import IntEnum
from typing import NamedTuple


class Gender(IntEnum):
    UNKNOWN = 0
    MALE = 1
    FEMALE = 2
    NEUTER = 3


class Number(IntEnum):
    UNKNOWN = 0
    SINGULAR = 1
    PLURAL = 2


class Pronoun(NamedTuple):
    """`family` is the subject form: "he" for he, him, his and himself."""

    family: str
    person: int
    gender: Gender
    number: Number


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PRONOUNS = {
    form: Pronoun(forms.split()[0], person, gender, number)
    for forms, person, gender, number in [
        ("i me my mine myself", 1, Gender.UNKNOWN, Number.SINGULAR),
        ("we us our ours ourselves 's ourself", 1, Gender.UNKNOWN, Number.PLURAL),
        (
            "you your yours yourself yourselves thou thee thy thine thyself ye yer ya yeh yuh yo' 'ee",
            2,
            Gender.UNKNOWN,
            Number.UNKNOWN,
        ),
        ("he him his himself", 3, Gender.MALE, Number.SINGULAR),
        ("she her hers herself", 3, Gender.FEMALE, Number.SINGULAR),
        ("it its itself", 3, Gender.NEUTER, Number.SINGULAR),
        ("they them their theirs themselves 'em em", 3, Gender.UNKNOWN, Number.PLURAL),
    ]
    for form in forms.split()
}
POSSESSIVES = words("my our your thy his her its their")
DEMONSTRATIVES = words("this that these those")
INDEFINITES = words("a an another some any several many few other such more most one two three four five")
QUANTIFIERS = words(
    "no every each all both either neither none nobody nothing everybody everyone everything "
    "anybody anyone anything somebody someone something what which whatever whoever who"
)
DETERMINERS = words("the") | POSSESSIVES | DEMONSTRATIVES | INDEFINITES | QUANTIFIERS
PREPOSITIONS = words(
    "of in on at to for from with by about as into like through after over between against during "
    "without before under around among near upon within behind beyond across along toward towards "
    "beside besides above below beneath than except throughout per via since until amongst round "
    "including regarding outside inside"
)
RELATIVES = words("who whom whose which that where when whereof wherein why")
AUXILIARIES = words(
    "is was are were am be been being has had have do does did will would shall should can could may "
    "might must 'd 'll 'm 're 've"
)
# Words that follow a noun phrase's head and are never one themselves.
AFTER_THE_HEAD = words(
    "i he she we they you it himself herself itself themselves myself not so there here else alone "
    "called named known made born given taken full enough too just now ever"
)

MALE_TITLES = words(
    "mr mister sir lord master king prince duke count baron earl squire monsieur herr signor don "
    "uncle father brother papa"
)
FEMALE_TITLES = words(
    "mrs ms miss madam madame mme mademoiselle lady dame mistress queen princess duchess countess "
    "baroness frau signora aunt mother sister mamma widow"
)
TITLES = (
    MALE_TITLES
    | FEMALE_TITLES
    | words(
        "dr doctor professor prof president senator governor mayor minister judge justice captain capt "
        "colonel col major general lieutenant sergeant admiral reverend rev bishop saint st cousin "
        "inspector officer secretary chairman chief"
    )
)
MALE_NOUNS = MALE_TITLES | words(
    "man men boy boys gentleman gentlemen husband son sons brothers nephew grandfather grandson dad "
    "daddy pa fellow lad chap guy bachelor widower emperor monk priest clergyman parson vicar rector "
    "curate landlord host hero waiter butler footman coachman policeman spokesman chairman "
    "businessman boyfriend bridegroom groom schoolmaster baronet knight sailor soldier captain colonel "
    "stepfather godfather youth"
)
FEMALE_NOUNS = FEMALE_TITLES | words(
    "woman women girl girls ladies wife wives daughter daughters sisters niece grandmother "
    "granddaughter mom mum mama ma ma'am lass maid maiden spinster empress nun landlady hostess heroine "
    "waitress actress governess housekeeper housemaid nurse spokeswoman chairwoman girlfriend bride "
    "stepmother godmother granny auntie matron damsel gentlewoman"
)
PERSON_NOUNS = (
    MALE_NOUNS
    | FEMALE_NOUNS
    | TITLES
    | words(
        "person people child children baby friend stranger neighbour neighbor parent servant teacher "
        "student pupil lawyer writer author artist poet visitor guest companion owner driver farmer "
        "clerk worker leader member director manager researcher scientist reporter journalist pilot "
        "engineer baker cook keeper lover creature reader patient passenger traveller traveler"
    )
)
THING_NOUNS = words(
    "house home room door street road town city village country world land place garden park field "
    "river sea lake hill mountain wood forest island school church shop office kitchen hall station "
    "bridge boat ship ferry car train carriage book letter table thing time day year week night money "
    "company government council court university state building harbour harbor farm earth window"
)
PLURAL_NOUNS = words("men women children people gentlemen folk police feet teeth mice data both others")
SINGULARS_IN_S = words("news series species physics politics mathematics economics mrs ms")

MALE_NAMES = words(
    "aaron abraham adam adrian ahmed alan albert alexander alfred ali andrew andy anthony antonio "
    "archibald arnold arthur barack barry ben benjamin bernard bert bill billy bob bobby brian bruce "
    "carl carlos charles charley charlie christopher clarence colin dan daniel dave david dennis dick "
    "donald douglas ed eddie edgar edmund edward edwin eric ernest eugene felix francis frank fred "
    "frederick gabriel gary geoffrey george gerald gilbert godfrey gordon graham greg gregory guy hans "
    "harold harry henry herbert horace howard hugh hugo ian isaac ivan jack jacob jake james jason "
    "jeff jeffrey jeremy jerry jesus jim jimmy joe john johnny jonathan jose joseph joshua juan julian "
    "keith ken kenneth kevin larry lawrence leo leonard lewis louis luis luke malcolm marcus mark martin "
    "matt matthew maurice max michael mike mohammed moses nathan nathaniel ned neil nicholas nick noah "
    "oliver omar oscar owen patrick paul percy pete peter phil philip pierre ralph raymond reginald "
    "richard rob robert roger ron ronald roy rupert ryan sam samuel scott sean sidney silas simon "
    "stanley stephen steve steven ted theodore thomas tim timothy tom tommy tony victor vincent vladimir "
    "walter will william willie"
)
FEMALE_NAMES = words(
    "abigail ada agatha agnes alice alison amanda amelia amy angela ann anna anne annie barbara beatrice "
    "becky bella bertha bess bessie beth betsy betty blanche bridget carol caroline carrie catherine "
    "cecilia celia charlotte christina christine claire clara constance cynthia daisy deborah diana "
    "dolly donna dora doris dorothea dorothy edith edna eleanor elena elinor eliza elizabeth ella ellen "
    "elsie emily emma esther ethel eva eve fanny fatima florence frances gertrude grace hannah harriet "
    "helen helena hester hilda hillary ida irene isabel isabella jane janet jennifer jenny jessica jessie "
    "joan josephine joyce judith judy julia julie karen kate katherine katharine kathleen katie kitty "
    "laura lena lily linda lisa lizzie louisa louise lucy lydia mabel maggie margaret maria marian "
    "marianne marie martha mary matilda maud meg melissa michelle mildred minnie miriam molly nancy "
    "nell nellie nina nora olive olivia pamela patricia peggy phoebe polly priya rachel rebecca rosa "
    "rose ruth sally sandra sara sarah sophia sophie stella sue susan susanna sylvia teresa victoria "
    "violet virginia"
)
