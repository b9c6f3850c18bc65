"""The typed requests to a checker, and the pool of warm checkers."""
