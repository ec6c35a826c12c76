"""The estimators, and what they learn with."""
