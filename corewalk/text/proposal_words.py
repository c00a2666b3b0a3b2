"""The word lists from which `proposals` tells a word's class. The letters are explained there."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_BY_CLASS = {
    "d": "the a an every each another any some no all both either neither such several many much few",
    "t": "this that these those",
    "p": """i me you he him she it we us they them myself yourself himself herself itself ourselves
        yourselves themselves mine yours hers ours theirs someone somebody something anyone anybody
        anything everyone everybody everything nobody nothing thou thee""",
    "o": "my your his her its our their thy",
    "s": "'s '",
    "9": """one two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty
        fifty sixty hundred thousand million billion""",
    "x": """am is are was were be been being 'm 're have has had having 've do does did done doing will
        would shall should can could may might must 'll 'd ca wo cannot ought""",
    "f": "of",
    "i": """about above across after against along among amongst around as at before behind below beneath
        beside besides between beyond by despite down during except for from in inside into like near off
        on onto out outside over per since than through throughout till to toward towards under unlike
        until up upon versus via with within without according including regarding""",
    "c": "and or nor",
    "w": """but so yet if because although though while whereas whether unless when whenever where
        wherever why how what whatever which who whom whose there here yes yeah oh okay ok well uh um
        please hello thanks etc. e.g. i.e. et al.""",
    "r": """not n't never always often sometimes again also too very quite rather just only even still
        already almost soon now then once twice ever perhaps maybe however therefore thus indeed instead
        away back together ago else more most less least far further enough later earlier otherwise
        moreover furthermore nevertheless meanwhile anyway somewhat somehow forward ahead alone apart
        aside abroad everywhere somewhere anywhere nowhere hence""",
    "a": """good better best bad worse worst new old young big small large little long short high low
        great greater higher lower larger smaller older own other same different important able sure true
        false clear free full hard easy early late last next first second third certain likely real main
        major whole strong wrong open due aware happy sad glad afraid ready angry tired dead alive red
        green blue black white dark cold warm hot poor rich fine nice simple common recent current
        similar general local legal final former latter difficult significant relevant correct fair wide
        deep heavy quiet empty busy beautiful proud sorry safe foreign private modern daily lovely""",
}
CLASSES = {word: kind for kind, words in _BY_CLASS.items() for word in words.split()}
CLASSES |= dict.fromkeys(
    _words("""family supply reply assembly ally anomaly morning evening building meeting wedding ceiling
        spring string king feeling funding training learning housing"""),
    "n",
)

SUBJECTS = _words("i he she we they who")
TAKES_A_VERB = _words("will would shall should can could may might must 'll ca wo cannot")

_VERBS = _words("""accept achieve add admit affect agree allow appear apply argue arrive ask assume avoid
    become begin believe belong bring build buy carry choose come compare consider consist contain
    continue create decide define deny depend describe determine develop die discover discuss draw eat
    enable encourage enjoy ensure enter establish examine exist expect explain fail feel find follow
    forget get give go grow happen hear identify imagine improve include indicate insist introduce
    involve join keep know learn leave let listen live lose make mean meet obtain occur owe perform
    prefer prepare prevent produce protect prove provide put reach read realize receive recognize reduce
    refer reflect refuse remain remember remove represent require reveal say see seek seem sell send
    serve sing sit speak spend suggest suppose take teach tell tend thank think try understand want wear
    write""")
_IRREGULAR = _words("""ate became began begun bought broke broken brought built came caught chose chosen
    drank drawn drew driven drove eaten fallen fell felt flew fought found forgot forgotten gave given
    gone got gotten grew grown heard held hid hidden hung kept knew known laid lay led left lent lost
    made meant met paid ran rang rode rose said sang sank sat saw seen sent shook shown slept sold sought
    spent spoke spoken stole stood struck swam swore taken taught thought threw thrown told took
    understood went wept woke won wore worn written wrote used""")
_EITHER = _words("""act address aim answer attack call care cause change check claim close control cost
    cover cut design drive end face fall fight fly focus form help hit hold hope increase laugh lead lie
    look love mark matter miss move name need note offer order own pass pay place plan play point present
    raise report result return rise run set share show sleep smile sound stand start state stay stop
    study support talk test travel turn use view visit vote wait walk watch win wish wonder work""")


def _with_third_person(verbs: frozenset[str]) -> frozenset[str]:
    def inflect(verb: str) -> str:
        if verb.endswith("y") and verb[-2] not in "aeiou":
            return verb[:-1] + "ies"
        return verb + ("es" if verb.endswith(("s", "sh", "ch", "o")) else "s")

    return verbs | frozenset(map(inflect, verbs))


FORMS_OF_VERBS = _with_third_person(_VERBS) | _IRREGULAR
NOUNS_OR_VERBS = _with_third_person(_EITHER)
