about: FinSearchComp. Financial figures to look up on the web.
prepare: Take ByteSeedXpert/FinSearchComp from Hugging Face, and leave out the questions whose answers change with time.
data: data/finsearchcomp/standardized_data.jsonl
judge: model
settings:
  budget: {max_rounds: 7}  # A first plan and all six replans.
