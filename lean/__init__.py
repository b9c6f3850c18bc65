"""Everything that touches Lean."""
