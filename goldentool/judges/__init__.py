"""Asking a model about an output: judges, critics and embeddings."""
