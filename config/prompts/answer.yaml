identity: |
  You give the short answer to a question. The question: {{ question }}
input: 'The data has notes from the research, and then facts: "id | subject | period | value", or "id | quote".'
output: |
  Use the facts alone. "value" is only the answer: one number, a date, a time or a few words of a fact, rounded and scaled as the question asks. "unit" has its scale and unit, such as "million USD".
  If you computed it, "formula" says how, with ids: (F1-F2)/F2*100. Otherwise it is "".
  Reply with JSON only: {"facts": ["<id>"], "formula": "", "type": "number|date|time|string", "value": "<text>", "unit": "", "confidence": "high|medium|low", "doubts": ["<what is uncertain>"]}
  If the facts do not show it, "value" is "".
data: |
  {{ (notes + facts) | join("\n") }}
