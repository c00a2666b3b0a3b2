"""Every local maximum of a problem with few regions."""

from itertools import islice

from corewalk.core.max_antecedent import census
from corewalk.core.max_antecedent.kinks import Kink
from corewalk.core.max_antecedent.landscape import Landscape
from corewalk.core.max_antecedent.peaks import Peak, region_maximum


def local_maxima(landscape: Landscape, most_regions: int) -> list[Peak] | None:
    """The regions' own maxima from which no way leads up, highest first. None past `most_regions`."""
    fan = landscape.fan
    if census.surely_more_than(fan, most_regions):
        return None
    points = list(islice(census.regions(fan), most_regions + 1))
    if len(points) > most_regions:
        return None
    peaks: list[Peak] = []
    for winners in map(fan.winners_at, points):
        peak = region_maximum(landscape, winners)
        known = any(
            fan.reach(peak.weights - other.weights) <= 1e-6 * fan.reach(peak.weights) for other in peaks
        )
        if not known and not peak.unbounded and Kink(landscape, peak.weights, winners).any_ascent() is None:
            peaks.append(peak)
    return sorted(peaks, key=lambda peak: -peak.value)
