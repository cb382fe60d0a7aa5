"""Run a benchmark's cases as tasks, judge the results and score them. Only the judges see the ground truth."""
