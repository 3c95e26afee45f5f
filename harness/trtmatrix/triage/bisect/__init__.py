"""The releases at which a verdict changes."""
