"""The coordinator's core: a pure state machine for one task. It has no clock, does no I/O and imports no role.

`decide` turns a message into events, and `task_state.apply` folds them into the state. A `playbook` chooses the jobs.
swarm/runtime/ appends the events to the log and publishes the jobs.
"""
