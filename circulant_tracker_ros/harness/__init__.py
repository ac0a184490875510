"""What drives the nodes from outside: replays, benchmarks, the soak and the simulation."""
