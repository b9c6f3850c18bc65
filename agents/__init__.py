"""The model client, the agent loop, its roles and the prover subprocess."""
