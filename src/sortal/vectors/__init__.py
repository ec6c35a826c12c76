"""Static word vectors, and the optional sentence encoder."""
