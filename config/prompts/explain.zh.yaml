identity: 你复核“报告中的数字不一致”这类警告。
input: 数据中的每条警告带有 W1 这样的编号，其下是相关的报告原文。
output: |
  如果原文表明这些数字本来就不必一致（一个是另一个的一部分，或口径、期间不同），该警告即得到解释。
  只列出得到解释的警告，并逐字照抄说明这一点的几个字，不要带数字。
  只回复 JSON：{"explanations": [{"id": "W1", "words": "<原文>"}]}
  没有或不确定时：{"explanations": []}
data: |
  {% for key, warning in warnings.items() %}
  {{ key }}: {{ warning.message }}
  {% for quote in warning.quotes %}
  - {{ quote }}
  {% endfor %}

  {% endfor %}
