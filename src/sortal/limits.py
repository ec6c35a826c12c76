"""How much input sortal takes. Each limit is well above real use, and is checked before the work that it guards."""

TEXT_BYTES = 20_000_000
CATEGORIES = 5_000
LEVELS = 12  # of a tree of categories
SUMMARY_CELLS = 5_000_000  # groups times categories
THEMES = 200  # that `discover` can be asked for
THESAURUS_CONCEPTS = 5_000_000
DECOMPRESSED_BYTES = 2_000_000_000  # of a compressed file that is held in memory whole
REQUEST_BYTES = 32_000_000
UPLOAD_BYTES = 1_000_000_000  # of a file that the review page takes
REQUEST_TEXTS = 100_000
EXPLAIN_REQUEST_BYTES = 2_000_000  # evidence is many times the size of its text
