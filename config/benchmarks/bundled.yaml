about: Model-labelled cases on short, invented documents. They need no model.
data: bundled/cases.jsonl
judge: numeric
by: kind
