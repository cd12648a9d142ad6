"""Scoring and topic training on a Dask cluster, with the code that one machine runs."""
