about: WebWalkerQA. Answers that lie some links deep in a website.
prepare: Take the main split of callanwu/WebWalkerQA from Hugging Face.
data: data/webwalkerqa/standardized_data.jsonl
judge: model
settings:
  budget: {max_rounds: 7}  # A first plan and all six replans.
