"""The implementation of each command. It is imported on first use, so that `swarm --help` is fast."""
