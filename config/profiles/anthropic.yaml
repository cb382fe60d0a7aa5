# A small model reads and checks, and a large one writes. Needs ANTHROPIC_API_KEY.
# Prices change, so there are none here: set input_price and output_price of each model to see or limit cost.
model: anthropic:claude-haiku-5-5
models:
  # Neither takes a temperature. Their contexts are far larger than any request here needs.
  anthropic:claude-haiku-5-5: {context_tokens: 100000}
  anthropic:claude-opus-5-6: {context_tokens: 100000}
roles:
  extractor: {effort: low}
  verifier: {effort: low}
  aligner: {effort: low}
  summarizer: {model: "anthropic:claude-opus-5-6", effort: low}
