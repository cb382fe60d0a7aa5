# npm install --global @modelcontextprotocol/server-filesystem@2026.8.31
command: mcp-server-filesystem
args: [~/swarm-files]  # The folders that it may use. Keep config, keys and tool files out of them.
tools:
  list_allowed_directories: read
  list_directory: read
  search_files: read
  read_text_file: read
  create_directory: write
  write_file: write
  edit_file: write
  move_file: privileged
