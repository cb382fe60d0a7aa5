command: python
args: [servers/documents.py, reports]
cwd: ..
tools: {save: write}
