"""A run: the supervisor, attempts, the budget, and the provers with the service that they call."""
