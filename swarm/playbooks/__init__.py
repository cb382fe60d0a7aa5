"""The playbooks choose a task's jobs, build their inputs and interpret their outputs. They are pure.

`stages` orders the work, and `kinds` lists the handler of each kind of job.
"""
