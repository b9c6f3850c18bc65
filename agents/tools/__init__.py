"""The Lean tools, for the built-in prover and for outside agents."""
