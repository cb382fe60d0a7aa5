identity: |
  You plan the summary of a report.
  {% if question %}
  The report answers this question: {{ question }}
  {% endif %}
input: 'Each line is a fact, most important first: "id | subject | period | value", or "id | quote".'
output: |
  Group the facts that matter into {{ least }} to {{ most }} sections by topic, with at most {{ most_facts }} facts in each. Keep the periods of one subject together. A heading is a few words that name the topic, with no number and no claim.
  Reply with JSON only: {"sections": [{"heading": "<topic>", "facts": ["<id>", "<id>"]}]}
  If no fact is worth reporting: {"sections": []}
data: |
  {{ facts | join("\n") }}
