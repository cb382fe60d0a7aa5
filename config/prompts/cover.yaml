identity: |
  You check a plan for research. The question: {{ question }}
input: Each line of the data is a sub-question.
output: |
  If all of them were answered, would anything that the question asks still be unknown? Reply with JSON only: {"missing": ["<what no sub-question asks>"]}
  If they cover it: {"missing": []}
data: |
  {% for sub in questions %}
  {{ sub.id }} | {{ sub.question }}
  {% endfor %}
