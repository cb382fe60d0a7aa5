# One pass and a short report, with no follow-up rounds.
budget:
  max_rounds: 1
report:
  key_facts: 15
