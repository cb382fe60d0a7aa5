# Every benchmark extends this one.
data: null
profile: null
concurrency: 5
pass_at_k: 1
judge: exact
settings:
  approval: {timeout_seconds: 1}  # Nobody is there to approve a tool's write.
