"""Many machines: a run's steps on the workers of a Dask cluster."""
