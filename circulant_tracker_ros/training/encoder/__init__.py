"""Training of the network whose features `hybrid`'s filter works on."""
