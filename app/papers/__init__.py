"""Papers and LaTeX blueprints, and the way from a paper to targets."""
