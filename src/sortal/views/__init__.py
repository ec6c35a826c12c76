"""Texts as numbers: the default classifier's views, and the theses' representations."""
