"""Search over the project and its libraries: by a part of a name, by a type pattern, or by meaning."""

from .query import Hit, nearest_names, search

__all__ = ["Hit", "nearest_names", "search"]
