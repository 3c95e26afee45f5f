"""The nightly: its jobs, the releases that are newer than the matrix, and what a night found."""
