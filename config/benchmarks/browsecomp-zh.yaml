about: BrowseComp-ZH. Facts that are hard to find on the web, in Chinese.
prepare: Take PALIN2018/BrowseComp-ZH from Hugging Face, and decrypt each question, answer and topic.
data: data/browsecomp-zh-test/standardized_data.jsonl
judge: model
by: Topic
settings:
  budget: {max_rounds: 7}  # A first plan and all six replans.
