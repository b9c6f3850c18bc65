"""The dashboard's themes and style sheets."""
