about: BrowseComp. Facts that are hard to find on the web, in English.
prepare: Take smolagents/browse_comp from Hugging Face, and decrypt each problem and answer.
data: data/browsecomp-test/standardized_data.jsonl
judge: model
settings:
  budget: {max_rounds: 7}  # A first plan and all six replans.
