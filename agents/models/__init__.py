"""The clients of the model providers."""
