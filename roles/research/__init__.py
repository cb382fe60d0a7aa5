"""The researcher: one sub-question to cited excerpts, a turn at a time."""
