"""A labelling project: its journal, what to ask next, and refits."""
