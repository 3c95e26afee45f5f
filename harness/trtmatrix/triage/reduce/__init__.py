"""Cuts a model down to the few nodes that fail in the same way."""
