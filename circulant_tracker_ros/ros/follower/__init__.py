"""The node `follower`, which drives a base."""
