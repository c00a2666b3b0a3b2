"""Many people on one server: who may come in, whose work is whose, and keeping it on disk."""
