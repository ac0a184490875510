"""The node `pan_tilt`, which turns a camera's head."""
