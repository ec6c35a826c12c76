"""Asking a language model to describe categories and to label texts."""
