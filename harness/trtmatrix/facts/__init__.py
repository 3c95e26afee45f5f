"""Releases, operators and version numbers: what is documented, each with its source."""
