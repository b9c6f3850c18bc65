"""The providers' wire formats and refusals, for the loopback server."""
