"""How far a classifier can be trusted: evaluation, and the pages that report it."""
