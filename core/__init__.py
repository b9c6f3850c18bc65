"""The blueprint and its rules. Plain data and functions, with no I/O."""
