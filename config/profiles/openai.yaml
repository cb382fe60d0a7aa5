# A small model reads and checks, and a large one writes. Needs OPENAI_API_KEY.
# Prices change, so there are none here: set input_price and output_price of each model to see or limit cost.
model: openai:gpt-6-luna
models:
  # Their contexts are far larger than any request here needs.
  openai:gpt-6-luna: {context_tokens: 128000}
  openai:gpt-6.2-sol: {context_tokens: 128000}
roles:
  # Reasoning counts against the output cap, so it is off where the cap is small.
  extractor: {effort: none}
  verifier: {effort: none}
  aligner: {effort: none}
  summarizer: {model: "openai:gpt-6.2-sol", effort: low}  # The least that this model takes.
