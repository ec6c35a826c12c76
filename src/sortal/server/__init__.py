"""sortal over HTTP."""
