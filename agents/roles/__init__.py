"""The roles: each is a prompt, some tools and a typed result."""
