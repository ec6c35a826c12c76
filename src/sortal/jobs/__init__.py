"""Whole tasks on users' files."""
