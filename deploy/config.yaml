# The settings of every coordinator and worker. With no model, the roles run on code alone.
# model: openai:NAME
# models:
#   openai:NAME: {input_price: 0.4, output_price: 1.6}  # For a million tokens. Without prices, cost stays 0.
budget:
  max_tokens: 1000000
calls:
  concurrency: 32
worker:
  drain_seconds: 120  # If you raise it, raise the grace periods of Compose, Kubernetes and systemd too.
# tools:
#   serper: {key_env: SERPER_API_KEY}
# fleet:
#   daily_cost: 50
#   retention_seconds: 2592000
