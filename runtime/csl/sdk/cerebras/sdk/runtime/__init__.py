"""The host's runtime."""
