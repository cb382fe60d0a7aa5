"""What a task did, from its log: as a tree, behind one fact or job, over many tasks, and whether the log is intact."""
