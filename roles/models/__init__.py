"""Asking a model. `asking` and `replies` are pure; `client` and the modules of the two APIs make the call."""
