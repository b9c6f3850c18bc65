"""Lake, the module graph, and the reading of sources into a snapshot."""
