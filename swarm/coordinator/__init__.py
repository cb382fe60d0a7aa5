"""The one writer of each task.

`decide` turns a message into events and `run.apply` folds them into state; neither has a clock or does I/O.
`audit` is the playbook that they consult. `owner` is the shell around them for one task: it appends, then
publishes, then acknowledges. `service` routes the bus's messages to owners.
"""
