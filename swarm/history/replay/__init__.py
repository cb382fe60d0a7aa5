"""Run a stored task again, from its recording or against a model, and say what differs."""
