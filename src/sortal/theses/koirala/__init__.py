"""Koirala (2008): stems against hypernyms, with his four learners and his study."""
