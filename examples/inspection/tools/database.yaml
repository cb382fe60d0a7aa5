command: python
args: [servers/database.py, stock.db]
cwd: ..
tools: {tables: read, query: read}
