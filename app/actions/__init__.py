"""Importing this package registers every action."""

from . import advice, approval, control, editing, outside, papers, searching, undoing
from .registry import ACTIONS, ANSWER, Answer

__all__ = [
    "ACTIONS",
    "ANSWER",
    "Answer",
    "advice",
    "approval",
    "control",
    "editing",
    "outside",
    "papers",
    "searching",
    "undoing",
]
