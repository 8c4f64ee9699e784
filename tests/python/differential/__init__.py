"""Runs generated SQL on real Trino and on Varve, and shrinks what they answer differently."""
