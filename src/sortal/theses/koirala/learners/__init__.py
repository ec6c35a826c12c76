"""The learners of Koirala (2008), with Weka's default settings."""
