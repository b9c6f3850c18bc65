"""Search over the project and its libraries: by name, in Loogle's syntax, in plain language, or from a goal.

It loads NumPy, so other parts import it only when they search.
"""

from .goal import search_goal
from .names import nearest_names
from .query import search

__all__ = ["nearest_names", "search", "search_goal"]
