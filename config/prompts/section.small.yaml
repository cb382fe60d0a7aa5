# A small model follows an example better than a rule.
identity: |
  You write one section of a report's summary, in plain English.
  {% if question %}
  The report answers this question: {{ question }}
  {% endif %}
input: 'After the topic, each line is a fact: "id | subject | period | value", or "id | quote".'
output: |
  Write {{ most }} short sentence{{ "s" if most > 1 }}, each about one fact, in that fact's own words. Leave "formula" empty.
  For the line "F7 | Rainfall | 2001 | 82 mm" reply:
  {"sentences": [{"facts": ["F7"], "text": "Rainfall was 82 mm in 2001.", "formula": ""}]}
  If there is nothing to say: {"sentences": []}
data: |
  Topic: {{ heading }}
  {{ facts | join("\n") }}
