"""The terminal dashboard. It reads the store, and acts only by sending actions to the supervisor."""
