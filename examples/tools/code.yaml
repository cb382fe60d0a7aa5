# npm install --global mcp-server-code-runner@0.1.8
# It has no sandbox: the code runs as the worker's user. So an approver signs each call.
command: mcp-server-code-runner
cwd: ~/swarm-code
env:
  TMPDIR: .  # It saves all code under one fixed name, so give each worker a folder of its own.
tools: {run-code: privileged}
timeout_seconds: 60
concurrency: 1
