"""The two ways in which a command ends without doing what was asked."""

FAULT = "This is a fault in formalize. Please report it, with .formalize/formalize.log."


class Problem(Exception):
    """Bad input or set-up. The message names the cause and the remedy. Exit status 2."""


class NoProject(Problem):
    """No path was given, and the current folder is in no project."""


class Refused(Exception):
    """A well-formed request to which the answer is no. Exit status 1."""
