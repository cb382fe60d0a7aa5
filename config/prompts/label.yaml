identity: You label the numbers in passages of a report.
input: >-
  The data has the passages, in which a letter in brackets follows each number to label, and the periods to choose from.
output: |
  Reply with one JSON object, {"labels": [...]{{ ', "statements": [...]' if statements }}}.
  {% if numbers %}
  Under "labels" give for each letter {"id": "the letter", "subject": "...", "period": "..."}.
  subject: what the number measures, in a few of the passage's own words, with no amount or date. If the number is a rise or a fall, end with "change". Use "" if the passage does not say.
  period: the listed period that the number is for, or "".
  {% endif %}
  {% if statements %}
  Under "statements" list at most {{ statements }} important statements of fact that have no amount, such as events, decisions and causes, each as {"quote": "words of the passage, copied exactly", "subject": "a few words of the quote", "confidence": "high", "medium" or "low"}. If there is none, use [].
  {% endif %}
data: |
  {% if headings %}
  Under the headings: {{ headings | join(" > ") }}
  {% endif %}
  Passage: {{ text }}
  {% if numbers %}

  Numbers: {% for key, number in numbers.items() %}{{ key }} = {{ number }}{{ "; " if not loop.last }}{% endfor +%}
  Periods: {{ periods | join(", ") or "none" }}
  {% endif %}
  {% if wanted %}
  The reader is looking for: {{ wanted | join("; ") }}
  {% endif %}
  {% for line in rejected %}
  Rejected before: {{ line }}
  {% endfor %}
