"""Static word vectors, and sentence encoders."""
