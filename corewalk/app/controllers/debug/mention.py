"""The selected mention: the two edges to show, the root that is wanted, and the fix that gives it."""

from dataclasses import dataclass

from corewalk.app.controllers.debug.page import DebugPage
from corewalk.app.controllers.debug.state import Request, Way
from corewalk.debugging import Explanation
from corewalk.debugging.comparison import Difference, RootChange
from corewalk.debugging.error_fixes import ErrorRequest
from corewalk.debugging.fixes import Fix, FixRequest, root_to_want
from corewalk.debugging.ranking import Error


@dataclass(frozen=True)
class FixPreview:
    """A fix, and what it would do to all loaded documents. `peek` is the effect being looked at."""

    fix: Fix
    ways: list[Way]
    way: Way
    preview: Difference
    effects: dict[str, list[RootChange]]
    peek: RootChange | None


def edges_shown(page: DebugPage, why: Explanation) -> list[int | None]:
    """The targets of up to two edges: the user's choices for this mention, or else the most informative."""
    picked, known = page.state.edges, {link.target for link in why.links}
    wanted = picked[2:] if picked and picked[:2] == (why.document.name, why.mention) else (None, None)
    targets = [each if each in known else None for each in wanted]
    spare = [link.target for link in why.telling_links if link.target not in targets]
    return [spare.pop(0) if each is None and spare else each for each in targets][: len(known)]


def can_aim_at(error: Error | None, why: Explanation) -> bool:
    return error is not None and error.link[0] == why.mention


def fix_request(page: DebugPage, why: Explanation, error: Error | None) -> Request:
    """The request to mend the open error, or else for the root that the user chose for this mention."""
    whole = None
    if error is not None and can_aim_at(error, why):
        whole = page.error_request(why.resolution, error, page.survey().report)
        if page.state.target == "The whole error":
            return whole
    picked = page.state.wanted
    if picked and picked[:2] == (why.document.name, why.mention) and picked[2] < len(why.document.mentions):
        wanted = picked[2]
    else:
        own = None if whole is None else whole.aim.root_for(why.mention)
        offers = (own, root_to_want(why.resolution, why.mention), why.runner_up, why.root)
        wanted = next(offer for offer in offers if offer is not None)
    return page.request(why.resolution, why.mention, wanted)


def chosen_fix(page: DebugPage, request: Request) -> Fix | None:
    """None until the user has asked for the search, or where it found nothing."""
    if page.asked is not request or request.fix is None or not request.fix.weights:
        return None
    if isinstance(request, ErrorRequest) or page.state.way == "One weight":
        return request.fix
    return request.least_norm or request.fix


def offer(page: DebugPage, request: Request, fix: Fix) -> FixPreview:
    state, document = page.workspace.state, request.resolution.document
    after = page.survey_of(state.using(state.edited_for(document).moved(fix.weights, document)), document)
    preview = page.difference(page.survey_of(state, document).report, after.report)
    effects = {
        title: [change for change in preview.root_changes if change.effect == effect]
        for effect, title in (("mends", "Roots mended"), ("breaks", "Broken"), ("neither", "Moved"))
    }
    ways: list[Way] = (
        ["One weight", "Least norm"]
        if isinstance(request, FixRequest) and request.one_weight
        else ["Least norm"]
    )
    way = page.state.way if page.state.way in ways else ways[0]
    return FixPreview(
        fix, ways, way, preview, effects, page.peek if page.peek in preview.root_changes else None
    )


def peeked(page: DebugPage, why: Explanation, error: Error | None) -> RootChange | None:
    """The side effect that the user is looking at, as long as its fix is still the one on offer."""
    request = fix_request(page, why, error)
    fix = page.peek and chosen_fix(page, request)
    return offer(page, request, fix).peek if fix else None
