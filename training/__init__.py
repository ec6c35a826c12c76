"""Tuning the sentence encoder. Nothing here is installed."""
