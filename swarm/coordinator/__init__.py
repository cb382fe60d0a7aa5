"""The one writer of each task.

`decide` turns a message into events and `run.apply` folds them into state; neither has a clock or does I/O.
`audit` and `research` are the playbooks that they consult. `owner` is the shell around them for one task: it appends,
then publishes, then acknowledges. `service` routes the bus's messages to owners, and `fleet` runs one for each shard.
"""
