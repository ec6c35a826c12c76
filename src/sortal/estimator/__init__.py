"""The default classifier: its stages and settings."""
