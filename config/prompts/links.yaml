identity: You find the figures that a report's sentences take their numbers from.
input: >-
  The data has table rows and other sentences, whose figures have ids such as C1, and then the sentences to check, in
  which an id such as [N1] follows each number to link.
output: |
  For each N, decide from the words what it measures, for whom and when, and then look for that among the C figures.
  The number may be wrong, so link it even if the values differ. Never link two things because their values are alike. Do no arithmetic.
  Reply with JSON only: {"links": [{"id": "<N id>", "kind": "<kind>", "of": ["<C id>"]}]}, with an item for each N.
  kind is one of:
  same: it repeats one figure, for the same thing, period and basis.
  difference: the first figure minus the second.
  growth: the change in percent to the first figure from the second.
  share: the first figure as a percentage of the second.
  ratio: the first figure divided by the second.
  sum: the figures added up.
  none: no figure is about just this, or you are unsure. Then "of" is []. Many numbers are stated only once.
data: |
  {% for table in tables %}
  Table: {{ table.title }}
  {% for label, cells in table.rows.items() %}
  {{ label }}: {{ cells | join("; ") }}
  {% endfor %}

  {% endfor %}
  {% for sentence in others %}
  {{ "Other sentences:\n" if loop.first }}{{ "(" ~ sentence.heading ~ ") " if sentence.heading }}{{ sentence.text }}
  {% endfor %}

  Sentences to check:
  {% for sentence in sentences %}
  {{ "(" ~ sentence.heading ~ ") " if sentence.heading }}{{ sentence.text }}
  {% endfor %}
  Link: {% for key, number in numbers.items() %}{{ key }} = {{ number }}{{ "; " if not loop.last }}{% endfor +%}
