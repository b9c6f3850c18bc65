"""Expands as much of a LaTeX source as decides which statements it typesets."""
