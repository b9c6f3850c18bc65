"""The audit report, and the blueprint for other tools."""
