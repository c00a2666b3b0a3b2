"""The sizes past which corewalk refuses, before the memory is spent."""

FILE_BYTES = 50 * 2**20
UNPACKED_ZIP_BYTES = 200 * 2**20
WORKSPACE_BYTES = 200 * 2**20
ENCODER_CACHE_BYTES = 4 * 10**9
MENTIONS = 200_000
# Whatever holds a number for every pair of mentions: the full graph, all of Q or all of P.
DENSE_MENTIONS = 2_000
NESTING = 100
TRAINING_PAIRS = 10_000_000
REGIONS = 5_000
# A longer trace keeps every step, but only a sample of their weights.
TRACE_WEIGHTS = 10_000
# Of a feature value and of a weight, so that no score or square of one overflows.
MAGNITUDE = 1e12
