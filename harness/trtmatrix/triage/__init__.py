"""From a failing cell to a release or a model that works: bisect, reduce and fix."""
