"""The roles. Each turns a job's input into its output, and knows nothing of the bus."""

ROLES = ("reader", "extractor", "verifier", "aligner", "summarizer", "planner", "researcher")
