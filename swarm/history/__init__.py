"""Tools that work from a task's log: trace, replay and diff."""
