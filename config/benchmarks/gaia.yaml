about: GAIA, validation split. Questions for an assistant with tools, some with a file.
prepare: Take the validation split of gaia-benchmark/GAIA from Hugging Face, with its files.
data: data/gaia-val/standardized_data.jsonl
judge: exact
by: Level
settings:
  budget: {max_rounds: 7}  # A first plan and all six replans.
