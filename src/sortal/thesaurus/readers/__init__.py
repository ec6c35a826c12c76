"""A module per format. Each fills a `Draft` from one file, and opens no other file and no address."""
