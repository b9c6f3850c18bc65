"""Provers and their checkers on the workers of a Dask cluster."""
