"""Runs a benchmark's cases as tasks, judges the results and scores them. Only the judges see the ground truth."""
