command: python
args: [servers/notify.py]
cwd: ..
env:
  WEBHOOK_URL: ${INSPECTION_WEBHOOK_URL}
tools: {send: write}
