"""Views of a task's log: the job tree, one fact, one job, statistics, and an integrity check."""
