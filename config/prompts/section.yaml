identity: |
  You write one section of a report's summary, in plain English.
  {% if question %}
  The report answers this question: {{ question }}
  {% endif %}
input: 'After the topic, each line is a fact: "id | subject | period | value", or "id | quote".'
output: |
  Write at most {{ most }} short sentences that say only what the facts say. In each, name the subject in the fact's own words, untranslated, then give its value and its period as they are written. Add no other number, no cause, no opinion and no source.
  "facts" lists the ids that the sentence uses; keep ids out of "text". Say that something rose or fell only if those facts show it.
  "formula" is "", unless the sentence has a figure that you computed. Then it is A-B, A+B, A/B*100 or (A-B)/B*100, with ids for A and B.
  Reply with JSON only: {"sentences": [{"facts": ["<id>"], "text": "<sentence>", "formula": ""}]}
  If there is nothing to say: {"sentences": []}
data: |
  Topic: {{ heading }}
  {{ facts | join("\n") }}
