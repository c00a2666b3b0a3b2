"""English titles and nicknames, in lower case. They are model-written, not drawn from any corpus."""

from corewalk.english import word_lists as lists
from corewalk.english.word_lists import Gender, words

# Spellings of one title. The first stands for all.
_SPELLINGS = (
    "mr mister monsieur herr signor señor",
    "mrs missis missus madam madame mme frau signora señora mistress",
    "miss mademoiselle mlle fräulein",
    "master mas'r marse",
    "dr doctor",
    "professor prof",
    "captain capt cap'n",
    "colonel col",
    "general gen",
    "lieutenant lt lieut",
    "sergeant sgt",
    "reverend rev",
    "senator sen",
    "governor gov",
    "aunt auntie aunty",
    "mother mamma",
    "father papa",
)
_TRADES = words("farmer parson deacon constable detective nurse")
TITLES = {title: title for title in (lists.TITLES | _TRADES) - words("st saint")} | {
    spelling: row.split()[0] for row in _SPELLINGS for spelling in row.split()
}
TITLE_GENDERS = dict.fromkeys(lists.MALE_TITLES, Gender.MALE) | dict.fromkeys(
    lists.FEMALE_TITLES, Gender.FEMALE
)
# Whoever holds one of these is also plain "Mr." or "Ms.".
OFFICES = _TRADES | words(
    "president senator governor mayor minister judge justice secretary chairman chief professor reverend "
    "inspector officer"
)
PLAIN_TITLES = words("mr mrs ms")
# These go with a given name alone: "Sir Henry", but hardly "Colonel Henry".
BEFORE_GIVEN_NAMES = words(
    "sir lady lord dame miss master aunt uncle cousin don king queen prince princess brother sister father"
)
NOBLE_TITLES = words("sir lady lord dame king queen")
PARTICLES = words("de du la le van von der den di da del bin al")
# Words that open a sentence or a call before a name, and are no part of it.
BEFORE_NAMES = words(
    "oh o ah well yes no now come why dear dearest poor little old young good sweet darling sure but and "
    "then so if when while though even only hello hi thanks said says whereat whereupon"
)

# A given name, and then its short forms.
_NICKNAMES = """
abraham abe, albert bert bertie al, alexander alex alec sandy, alfred alf alfie, andrew andy drew,
anthony tony, archibald archie, arthur art, benjamin ben benny, bernard bernie,
charles charlie charley chuck, christopher chris kit, daniel dan danny dan'l, david dave davy davey,
donald don, douglas doug, edmund ned eddie, edward ed eddie ned ted teddy, eugene gene, francis frank,
frederick fred freddy freddie fritz, friedrich fritz, geoffrey geoff, george georgie, gerald jerry,
gregory greg, henry harry hal hank, huckleberry huck, isaac ike, jacob jake, james jim jimmy jamie jem,
jeffrey jeff, john jack johnny, jonathan jon, joseph joe joey, joshua josh, kenneth ken,
lawrence larry laurie, leonard len leo, matthew matt, michael mike mick, nathaniel nat nate,
nicholas nick, oliver ollie, patrick pat paddy, peter pete, philip phil pip, raymond ray,
richard dick rick richie, robert bob bobby rob robin, ronald ron, samuel sam sammy, sidney sid,
stephen steve, steven steve, theodore ted teddy theo, thomas tom tommy, timothy tim, walter walt,
william will bill billy willie willy,
abigail abby, amanda mandy, ann annie nan nancy, anne annie nan nancy, barbara barb, caroline carrie,
catherine kate kitty cathy katie, katherine kate kitty kathy katie, charlotte lottie, christina chris tina,
deborah debbie, dorothy dolly dot dottie, dorothea dolly dodo, eleanor nell nellie nelly, ellen nell nelly,
elizabeth lizzy lizzie liz eliza liza beth betsy betsey betty bess bessie bessy, emily em'ly emmy,
florence flo flossie, frances fanny, gertrude gertie, harriet hattie, helen nell nellie,
isabella bella isabel, jane janey jenny, jennifer jen jenny, jessica jess jessie, josephine jo josie,
judith judy, louisa lou, margaret meg maggie peggy madge, martha patty, mary molly polly,
matilda tilly, patricia pat patty, rebecca becky, sarah sally, sophia sophy sophie, susan sue susie,
victoria vicky, virginia ginny
"""
NICKNAMES = {row.split()[0]: frozenset(row.split()[1:]) for row in _NICKNAMES.split(",")}
# For each of those names and short forms, the given names that it can stand for.
FULL_NAMES = {
    word: frozenset(name for name, short in NICKNAMES.items() if word == name or word in short)
    for name, short in NICKNAMES.items()
    for word in (name, *short)
}
