"""The I/O around the coordinator's core: task runner, log, leases, rate limits, fleet budget and back ends.

`task_runner` runs one task, `router` passes bus messages to the runners, and `fleet` runs a router for each shard.
"""
