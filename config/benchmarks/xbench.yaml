about: xbench-DeepSearch. Questions that take several searches, in Chinese.
prepare: Take xbench/DeepSearch from Hugging Face, and decrypt each prompt and answer.
data: data/xbench-ds/standardized_data.jsonl
judge: model
settings:
  budget: {max_rounds: 7}  # A first plan and all six replans.
