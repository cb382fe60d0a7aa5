about: Humanity's Last Exam. Academic questions, some with a picture, which the swarm cannot read.
prepare: Take the test split of cais/hle from Hugging Face.
data: data/hle/standardized_data.jsonl
judge: model
settings:
  budget: {max_rounds: 7}  # A first plan and all six replans.
