"""Size limits. corewalk checks each before it allocates the memory."""

FILE_BYTES = 50 * 2**20
UNPACKED_ZIP_BYTES = 200 * 2**20
WORKSPACE_BYTES = 200 * 2**20
WEB_PAGE_BYTES = 20 * 10**6
ENCODER_CACHE_BYTES = 4 * 10**9
# What the app's own process aims to stay under, and what each of its heavy jobs may take.
SERVER_BYTES = 1_000 * 10**6
JOB_BYTES = 4_000 * 10**6
# On a shared server: one upload, a visitor's own documents, the result of one job, and all their trainings.
VISITOR_UPLOAD_BYTES = 60 * 2**20
VISITOR_WORDS = 300_000
VISITOR_MENTIONS = 50_000
VISITOR_RESULT_BYTES = 50 * 10**6
VISITOR_TRAININGS_BYTES = 200 * 10**6
MENTIONS = 200_000
# For anything that holds a number for every pair of mentions: the full graph, all of Q or all of P.
DENSE_MENTIONS = 2_000
# The numbers in the array of `Model.pair_features`, and the winners in a detailed trace.
FEATURE_VALUES = 100_000_000
LISTED_ANTECEDENTS = 5_000_000
NESTING = 100
TRAINING_PAIRS = 10_000_000
REGIONS = 5_000
# A longer trace keeps every step, but only a sample of their weights.
TRACE_WEIGHTS = 10_000
# How many of a step's switches `lbfgs` keeps, and the JSON of any optimizer lists.
SWITCHES = 20
# The largest feature value or weight, so that neither a score nor its square overflows.
MAGNITUDE = 1e12
