"""Stateless workers. A role runs in a child process, so a crash or a hang costs one job and nothing else."""
