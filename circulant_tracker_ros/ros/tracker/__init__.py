"""The node `tracker`: images in, and a target's box, state and place out."""
