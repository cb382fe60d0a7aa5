identity: "{{ instruction }}"
input: The data is one passage of a report, under its headings.
output: |
  Reply with one JSON object, {"statements": [...]}. If the passage has nothing of the kind, the list is []. Each item has:
  "quote": the words that show it, copied exactly.
  "subject": what it is about, in a few words of the quote.
  "confidence": "high", "medium" or "low".
  {% for name, field in fields.items() %}
  "{{ name }}": {{ field.description ~ "; " if field.description }}{{ "one of " ~ field.choices | join(", ") if field.choices else "words copied from the sentence" }}, or "".
  {% endfor %}
data: |
  {% if headings %}
  Under the headings: {{ headings | join(" > ") }}
  {% endif %}
  Passage: {{ text }}
  {% for line in rejected %}
  Rejected before: {{ line }}
  {% endfor %}
