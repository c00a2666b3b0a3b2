"""Nouns by meaning, and verbs of speech, in lower case. The lists are model-written."""

from functools import lru_cache

from corewalk.english import word_lists as lists
from corewalk.english.word_lists import words

KIN = words(
    "father mother papa mamma mama dad mom mum wife husband son daughter brother sister uncle aunt "
    "nephew niece cousin grandfather grandmother grandson granddaughter parent master mistress"
)
PEOPLE = lists.PERSON_NOUNS | words(
    "infant kid orphan youngster darling dear fool wretch soul figure individual adult human mortal "
    "acquaintance comrade colleague partner associate enemy rival foe guardian heir relative relation "
    "ancestor descendant citizen resident inhabitant native foreigner villager peasant labourer laborer "
    "merchant trader customer client employer employee assistant attendant steward porter gardener "
    "hunter fisherman shepherd smith carpenter mechanic tailor painter musician singer actor player "
    "scholar tutor physician surgeon attorney counsel solicitor magistrate detective constable sheriff "
    "prisoner criminal thief murderer victim witness defendant plaintiff petitioner respondent appellant "
    "editor publisher critic speaker listener observer spectator candidate politician voter official "
    "commander guard mate skipper pirate preacher pastor prophet god devil angel ghost user participant "
    "expert founder designer developer spokesperson beggar rascal villain scoundrel maker fan "
    "stepson stepdaughter stepchild twin spouse fiance suitor sweetheart playmate schoolfellow classmate "
    "youth stripling urchin elder senior junior veteran recruit private cadet rider horseman cavalryman "
    "seaman mariner boatman trooper warrior savage slave serf negro outlaw robber bandit convict tramp "
    "vagabond guide scout messenger courier groom valet lackey page usher nurse midwife apothecary chemist "
    "philosopher historian novelist dramatist sculptor architect banker broker grocer butcher miller "
    "weaver cobbler barber blacksmith innkeeper shopkeeper proprietor tenant lodger boarder caller "
    "newcomer intruder bystander onlooker passer-by pedestrian pilgrim hermit wanderer adventurer explorer "
    "follower disciple admirer patron benefactor protector ruler sovereign monarch noble aristocrat "
    "peer deputy agent delegate ambassador diplomat secretary treasurer principal dean lecturer "
    "undergraduate graduate apprentice novice amateur genius idiot coward liar sinner martyr "
    "invalid sufferer corpse personage character beauty belle athlete coach activist protester"
)
# Titles and trades that, in the texts of both corpora, nearly always go with "he".
USUALLY_MEN = words(
    "captain capt colonel col major general lieutenant sergeant admiral corporal private reverend rev "
    "bishop parson farmer god"
)
AGENT_ENDINGS = ("er", "or", "ist", "ian", "ant", "ent", "ee", "ess", "mate", "son", "boy", "girl")
GROUPS = words(
    "family party crowd couple pair group crew band audience company army troop regiment mob tribe race "
    "household congregation society public population generation class folk police jury staff team "
    "government council committee board court parliament congress senate agency department ministry "
    "organization organisation association union firm corporation institute administration club "
    "university college community commission authority foundation network military navy"
)
# Nouns in one row may well name the same thing.
_SYNONYMS = [
    "house home homestead cottage mansion residence dwelling abode building hut cabin "
    "castle palace manor villa "
    "farmhouse lodge lodging premise roof establishment inn hotel tavern edifice structure",
    "room chamber apartment parlour parlor study library bedroom kitchen drawing-room sitting-room "
    "dining-room nursery office hall attic cellar closet studio saloon",
    "town city village capital metropolis borough parish hamlet settlement suburb",
    "country land nation state kingdom empire republic province region district territory county "
    "continent island colony neighbourhood neighborhood area countryside",
    "road street lane path way avenue highway track trail drive route alley pavement sidewalk",
    "sea ocean water river stream lake pond brook creek bay harbour harbor channel pool",
    "ship boat vessel whaler barque frigate schooner steamer craft yacht ferry brig canoe",
    "carriage chaise waggon gig omnibus coach cab cart wagon car buggy train vehicle automobile truck",
    "garden park lawn yard ground field meadow orchard farm estate plantation pasture court-yard",
    "wood forest grove jungle swamp wilderness thicket",
    "hill mountain valley plain desert moor prairie cliff slope shore coast beach bank",
    "world earth globe universe planet",
    "school academy church chapel cathedral shop store station hospital prison theatre museum factory mill",
    "study paper article research work project report survey experiment analysis investigation book",
    "case matter appeal proceeding lawsuit trial hearing dispute",
    "attack incident event accident crash explosion fire blast disaster shooting",
    "law act bill statute legislation rule regulation provision policy",
    "issue problem question point topic subject argument claim",
    "method approach technique system model process procedure tool",
    "result finding data evidence outcome",
    "site website page platform service",
]
_LAST_PLACE_ROW = 12
SYNONYM_ROW = {word: row for row, text in reversed(list(enumerate(_SYNONYMS))) for word in text.split()}
PLACES = frozenset(word for row in _SYNONYMS[: _LAST_PLACE_ROW + 1] for word in row.split()) | words(
    "place spot here there upstairs downstairs stair staircase passage corridor porch deck heaven hell "
    "north south east west square market bridge camp port wall tower gate barn stable"
)
PLACE_NAMES = words(
    "england london france paris america europe asia africa india china japan russia germany italy spain "
    "scotland ireland wales canada australia mexico brazil egypt greece rome york boston chicago "
    "washington california texas britain korea iran iraq israel pakistan zealand oxford cambridge us uk "
    "u.s states atlantic pacific thames"
)
TIMES = words(
    "time day night morning evening afternoon year month week hour minute moment today yesterday tomorrow "
    "century decade period season summer winter spring autumn monday tuesday wednesday thursday friday "
    "saturday sunday january february march april may june july august september october november december"
)
ABSTRACT_ENDINGS = ("tion", "sion", "ment", "ness", "ity", "ance", "ence", "ism", "ing", "ogy", "ure")
# Nouns that can stand for almost anybody or anywhere.
GENERAL = words("man woman boy girl lady gentleman fellow child creature person people place spot thing one")

SPEECH_VERBS = words(
    "said says say saying asked asks replied answered cried exclaimed continued added returned observed "
    "remarked whispered murmured muttered shouted called began repeated inquired enquired demanded "
    "declared explained suggested rejoined retorted resumed responded interrupted protested urged "
    "insisted announced thought sighed laughed groaned growled gasped grumbled snapped screamed roared "
    "pursued persisted pleaded admitted agreed assented stammered faltered ventured interposed echoed "
    "told tells wrote writes stated noted commented spoke went quoth ejaculated queried"
)
COPULAS = words("is was are were am be been being 'm 're 's became become becomes remained seemed")
NAMING = words("called named as known")
CLAUSE_OPENERS = words(
    "and but or that when if as while because though although for so then until till since before after "
    "where which whom what how why whether yet now unless than nor once whenever"
)
IRREGULAR_VERBS = words(
    "said says went came saw took made knew thought felt found gave got sat stood told began looked left "
    "kept held heard ran spoke put met brought lay rose fell grew drew threw wrote read led sent set let "
    "shook wore won lost paid meant became caught bought broke ate slept know think see want say go like "
    "never always often also still then only just"
)
IRREGULAR_PLURALS = {
    "men": "man",
    "women": "woman",
    "children": "child",
    "gentlemen": "gentleman",
    "wives": "wife",
}


@lru_cache(maxsize=2**14)
def singular(noun: str) -> str:
    """Near enough for looking a noun up, and for matching it with its plural."""
    if noun.endswith("ies"):
        return noun[:-3] + "y"
    if noun.endswith(("sses", "ches", "shes")):
        return noun[:-2]
    is_plural = len(noun) > 3 and noun.endswith("s") and not noun.endswith(("ss", "us", "is"))
    return noun[:-1] if is_plural else IRREGULAR_PLURALS.get(noun, noun)
