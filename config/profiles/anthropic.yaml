# A small model reads and checks, and a large one writes. Needs ANTHROPIC_API_KEY.
# Prices change, so there are none here: set input_price and output_price of each model to see or limit cost.
model: anthropic:claude-haiku-5-5
models:
  # Neither takes a temperature. Their contexts are far larger than any request here needs.
  anthropic:claude-haiku-5-5: {context_tokens: 100000}
  anthropic:claude-opus-5-6: {context_tokens: 100000}
roles:
  # These models may think even at the lowest effort, and that counts against the cap, so it is raised to leave room.
  extractor: {effort: low, max_output_tokens: 2400}
  verifier: {effort: low, max_output_tokens: 2400}
  aligner: {effort: low, max_output_tokens: 2400}
  summarizer: {model: "anthropic:claude-opus-5-6", effort: low}
