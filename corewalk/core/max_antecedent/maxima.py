"""Every local maximum of a problem with few regions."""

from itertools import islice

from corewalk.core.max_antecedent import enumeration
from corewalk.core.max_antecedent.kinks import Kink
from corewalk.core.max_antecedent.landscape import Landscape
from corewalk.core.max_antecedent.peaks import RegionMaximum, region_maximum


def local_maxima(landscape: Landscape, most_regions: int) -> list[RegionMaximum] | None:
    """The local maxima of L, highest first. None if there are more regions than `most_regions`."""
    partition = landscape.partition
    if enumeration.surely_more_than(partition, most_regions):
        return None
    points = list(islice(enumeration.regions(partition), most_regions + 1))
    if len(points) > most_regions:
        return None
    peaks: list[RegionMaximum] = []
    for winners in map(partition.winners_at, points):
        peak = region_maximum(landscape, winners)
        known = any(
            partition.reach(peak.weights - other.weights) <= 1e-6 * partition.reach(peak.weights)
            for other in peaks
        )
        if not known and not peak.unbounded and Kink(landscape, peak.weights, winners).any_ascent() is None:
            peaks.append(peak)
    return sorted(peaks, key=lambda peak: -peak.value)
