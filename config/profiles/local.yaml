# A small model on this machine, at providers.local.base_url, that answers one slow request at a time.
# llama.cpp ignores the model's name. For a server that does not, copy this with its name in place of `default`.
model: local:default
models:
  local:default: {family: small, context_tokens: 4096, tool_calls: text}
calls:
  concurrency: 1
  patience_seconds: 300  # Time for the server to load its model.
roles:
  extractor: {timeout_seconds: 600}
  verifier: {timeout_seconds: 600}
  aligner: {timeout_seconds: 600}
  summarizer: {timeout_seconds: 900, max_output_tokens: 3000}
  planner: {timeout_seconds: 600, max_output_tokens: 800}
  researcher: {timeout_seconds: 600, max_output_tokens: 500}
budget:
  max_seconds: 14400
