"""The requests that the review page makes, by what they are about."""
