# Looks further for missing fields, and shows more facts.
follow_up:
  units_per_field: 40
report:
  key_facts: 100
