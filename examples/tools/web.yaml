# pipx install mcp-server-fetch==2026.10.24
# The address guard of the built-in fetch does not bind this server. Its own checks are all that it has.
command: mcp-server-fetch
env:
  PATH: /nonexistent  # If it finds Node.js, it runs `npm install` in the middle of a call.
tools: {fetch: read}
timeout_seconds: 30
concurrency: 2
