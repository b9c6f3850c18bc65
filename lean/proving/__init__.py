"""Checking, splicing and polishing candidates, and the searches that need no model."""
