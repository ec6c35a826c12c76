"""Finding themes in texts that nobody has made categories for."""
