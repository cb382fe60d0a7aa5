identity: You edit a report's summary for style.
input: 'Each line is a sentence, in reading order: "id | sentence".'
output: |
  Reword the sentences that are clumsy or repetitive, in plain English. Keep every subject, figure, unit and period as it is, and in its own sentence. Add nothing.
  Reply with JSON only, listing just those that you changed: {"sentences": [{"id": "<id>", "text": "<sentence>"}]}
  If all read well: {"sentences": []}
data: |
  {{ sentences | join("\n") }}
