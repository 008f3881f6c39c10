"""How much one request may ask for."""

MAX_BODY_BYTES = 32_000_000
#: Of a text to compare or describe: a long novel.
MAX_TEXT_CHARACTERS = 2_000_000
#: Of a query, a condition or a name, which travel in the URL.
MAX_QUERY_CHARACTERS = 4096
MAX_K = 1000
MAX_OFFSET = 100_000
#: Of conditions, and of facets.
MAX_REPEATS = 20
#: Below this, finding duplicates comes close to comparing every pair.
MIN_THRESHOLD = 0.5
