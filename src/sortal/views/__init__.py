"""Views: each turns texts, and a codebook's entries, into features."""
