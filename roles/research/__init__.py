"""Answering questions: the planner, the researcher's turns, source search, and `answers` for code alone."""
