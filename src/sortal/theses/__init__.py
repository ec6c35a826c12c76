"""The experiments of the two theses, with their corpora, runner and charts."""
