"""Runs a stored task again, from its recording or against a model."""
