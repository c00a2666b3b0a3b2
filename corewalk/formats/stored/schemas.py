"""What each stored file holds, field by field. `bytes` are little-endian doubles, in Base64.

Inside another file, a model, its features and its training options stay plain JSON, because each has its own
reader. The app declares two of an exercise's views: `StoredExplore` and `LessonSnapshot`.
"""

import math
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from corewalk.core import limits
from corewalk.core.max_antecedent.switches import KINDS_SHAPE
from corewalk.core.trace import Event, StopReason

Count = Annotated[int, Meta(ge=0, le=2**53)]
Weight = Annotated[float, Meta(ge=-limits.MAGNITUDE, le=limits.MAGNITUDE)]
Unfolded = Annotated[int, Meta(ge=0, le=100)]
Share = Annotated[float, Meta(ge=0, le=1)]
# No file holds more tokens than bytes.
Token = Annotated[int, Meta(ge=0, lt=limits.FILE_BYTES)]
Json = dict[str, Any]


class StoredExtra(Struct):
    """A feature added to a set: an attribute's agreement, a conjunction, or a user's own."""

    attribute: str | None = None
    name: str = ""
    conjunction: Annotated[tuple[str, ...], Meta(min_length=2)] | None = None
    own: str | None = None


class StoredEncoder(Struct):
    """`heads` is a safetensors file. Shipped models leave it out, because they all share one file."""

    name: Annotated[str, Meta(min_length=1, max_length=1_000, pattern=r"^[^\x00-\x1f]*\Z")]
    heads: bytes | None
    texts: tuple[tuple[str, Annotated[int, Meta(ge=1, le=limits.FILE_BYTES)]], ...]


class StoredFeatures(Struct):
    name: str
    terms: list[str]
    given: tuple[str, ...]
    extras: list[StoredExtra]
    tables: dict[str, dict[str, str]]
    encoder: StoredEncoder | None = None


class SeenDocument(Struct):
    name: str
    digest: str


class TrainingRecord(Struct):
    """The part of a model's `training` that corewalk reads again."""

    documents: list[SeenDocument] = []
    credits: list[str] = []


class StoredModel(Struct):
    kind: str
    graph: str
    weights: Json
    training: Json
    features: Json


class StoredPairs(Struct):
    """A sparse matrix: i, j and the value of each pair in turn."""

    pairs: bytes


class StoredDocument(Struct, omit_defaults=True):
    name: str
    sentences: tuple[tuple[str, ...], ...]
    mentions: tuple[tuple[Token, Token], ...]
    labels: tuple[str | None, ...] | None
    speakers: tuple[str, ...] | None
    attributes: dict[str, tuple[str, ...]]
    pair_features: dict[str, bytes | StoredPairs] | None
    predicted_labels: tuple[str | None, ...] | None
    proposed: bool
    source: str
    format: str
    warnings: tuple[str, ...]
    conll_header: str
    original_text: str | None = None
    conllu_source: str = ""
    original_offsets: tuple[tuple[int, int], ...] | None = None
    mention_style: Literal["", "all", "literary"] = ""
    found_by: str = ""
    is_own: bool = False


class StoredStep(Struct, omit_defaults=True):
    objective: float
    weights: bytes | None = None
    stage: str | None = None
    logits: bytes | None = None
    region: int | None = None
    event: Event | None = None
    direction: bytes | None = None
    alpha_star: float | None = None
    switches: tuple[tuple[Count, Count, Count, Count, Count], ...] = ()
    unlisted: tuple[tuple[Annotated[int, Meta(ge=0, lt=math.prod(KINDS_SHAPE))], Count], ...] = ()


class StoredRun(Struct):
    weights: bytes
    objective: float
    stop_reason: StopReason
    logits: bytes | None
    joined: Count | None
    trace: Annotated[list[StoredStep], Meta(min_length=1)]


class StoredFit(Struct):
    """`documents` are indexes into the workspace's list of documents, which stores each only once.

    `centre` has the weights of the model that the training started from.
    """

    documents: Annotated[list[Count], Meta(min_length=1)]
    model: Json
    options: Json
    warnings: tuple[str, ...]
    regions: Count | None
    steps_saved: Count
    runs: Annotated[list[StoredRun], Meta(min_length=1)]
    stopped: bool = False
    centre: bytes | None = None


class StoredFold(Struct):
    name: str
    documents: tuple[str, ...]
    digests: tuple[str, ...]
    counts: list[list[list[float]]]
    baselines: dict[str, list[list[list[float]]]]
    stop_reason: str
    warnings: tuple[str, ...]
    seen: tuple[str, ...] = ()


class StoredEvaluation(Struct):
    folds: Annotated[list[StoredFold], Meta(min_length=1)]
    options: Json
    singletons: bool
    decode: str
    stopped: bool


class AppliedFix(Struct, frozen=True):
    """A fix of the debugger. `before` has None for a weight that had not been moved."""

    request: str
    effect: str
    before: dict[str, Weight | None]
    after: dict[str, Weight]


CorrectionKind = Literal["root", "link", "merge", "split", "speaker"]


class Correction(Struct, frozen=True, omit_defaults=True):
    """A person's correction to a resolution. It holds whatever the weights are.

    The `with_` methods of `Resolution` make corrections, and `Model.resolve` takes them.

    Attributes:
        description: the correction in words, for display.
        groups: groups of mention numbers. In each group, the earliest mention stops with probability 1,
            and the other mentions move to it with probability 1.
        kind: what the person asked for: "root", "link", "merge", "split" or "speaker". With None, the
            groups replace their members' rows of Q, whatever the earlier corrections said.
        mentions: the mentions that the person named.
        after: how many corrections came before this one when its groups were worked out.
        quotation: for "speaker", a token of the quotation. Its walker moves to the group's first mention.
    """

    description: str
    groups: tuple[Annotated[tuple[Count, ...], Meta(min_length=1)], ...]
    kind: CorrectionKind | None = None
    mentions: tuple[Count, ...] = ()
    after: Count = 0
    quotation: Token | None = None


class StoredMention(Struct):
    first: Token
    last: Token
    text: str


class StoredCorrection(Struct, omit_defaults=True):
    description: str
    groups: list[Annotated[list[StoredMention], Meta(min_length=1)]]
    kind: CorrectionKind | None = None
    mentions: list[StoredMention] = []
    quotation: StoredMention | None = None


class StoredCorrections(Struct):
    format: str
    version: int
    documents: dict[str, list[StoredCorrection]]


class Response(Struct, frozen=True, eq=False):
    """Another system's clusters, by document name."""

    name: str
    notes: tuple[str, ...]
    clusters: dict[str, list[list[tuple[Token, Token]]]]

    def __post_init__(self) -> None:
        spans = (span for clusters in self.clusters.values() for cluster in clusters for span in cluster)
        if any(first > last for first, last in spans):
            raise ValueError("a span of the response ends before it begins")


class StoredEditedModel(Struct):
    name: str
    base: Json
    changes: dict[str, Weight] = {}
    fixes: tuple[AppliedFix, ...] = ()
    root_shares: dict[str, list[Share]] = {}
    kept: bool = False
    in_use: bool = False
    for_own_text: bool = False
    set_at: dict[str, Weight] = {}


class StoredWorkspace(Struct):
    """The first `loaded` documents are loaded. The rest are kept only for the runs that used them."""

    format: str
    version: int
    pages: dict[str, Any]
    loaded: Count
    decode: str
    pins: dict[str, tuple[Count, ...]]
    runs_started: Count
    evaluations_started: Count
    response: Response | None
    models: list[StoredEditedModel]
    runs: dict[str, StoredFit]
    evaluations: dict[str, Json]
    documents: list[StoredDocument]
    corrections: dict[str, tuple[Correction, ...]] = {}


class StoredExercise(Struct):
    format: str
    version: int
    question: str
    answer: str
    controls: tuple[str, ...]
    page: str
    view: Json


class StoredRegions(Struct):
    step: Count
    run: Count | None
    plane: tuple[str, str] | None
    compare: bool
    options: Json
    features: Json
    document: StoredDocument
    stopped_after: Annotated[int, Meta(ge=1)] | None = None
