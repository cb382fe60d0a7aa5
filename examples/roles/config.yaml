# Two roles of your own. From the checkout's root:
#   PYTHONPATH=examples/roles swarm run examples/annual-report.pdf --config examples/roles/config.yaml --profile promises
#   swarm run examples/annual-report.pdf --config examples/roles/config.yaml --profile risks --model openai:NAME
roles:
  risks:  # A prompt and its output fields.
    prompt: You find the risks and uncertainties that a company's report admits to.
    fields:
      kind: {description: the kind of risk, choices: [market, supply, legal, financial, other]}
      cause: {description: what brings it about}
  promises:  # A Python function, which needs no model.
    entry: promises:find
    fields:
      due: {description: the year by which it is to be done}

profiles:
  promises:
    steps:
      - {role: promises, timeout_seconds: 10}
  risks:
    steps:
      - {role: extractor}
      - {role: risks, parallel: true, budget: {max_tokens: 100000}}
      - {role: verifier, parallel: true}
      - {role: aligner}
      - {role: summarizer}
