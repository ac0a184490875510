"""Training the identity embedder."""
