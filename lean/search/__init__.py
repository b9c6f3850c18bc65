"""Search over the project and its libraries: by a part of a name, by a type pattern, or by meaning."""

from .query import nearest_names, search

__all__ = ["nearest_names", "search"]
