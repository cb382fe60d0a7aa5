identity: You review warnings that the figures of a report do not fit together.
input: Each warning in the data has an id such as W1, and below it the words of the report that it is about.
output: |
  A warning is explained if those words show that the figures need not fit: one is a part of the other, or is on another basis or for another period.
  List only the warnings that are explained, each with the few words that show it, copied exactly and without the figures.
  Reply with JSON only: {"explanations": [{"id": "W1", "words": "<words of the report>"}]}
  If none is explained, or you are unsure: {"explanations": []}
data: |
  {% for key, warning in warnings.items() %}
  {{ key }}: {{ warning.message }}
  {% for quote in warning.quotes %}
  - {{ quote }}
  {% endfor %}

  {% endfor %}
