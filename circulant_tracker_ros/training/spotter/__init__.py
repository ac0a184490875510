"""Training of the network that spots the target in `hybrid`'s window."""
