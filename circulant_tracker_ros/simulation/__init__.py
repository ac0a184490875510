"""A small world for a robot to follow a walker in. No ROS here: harness/simulation.py wires it."""
