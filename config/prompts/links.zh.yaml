identity: 你找出报告正文中的数字出自哪些数据。
input: 数据先列出表格行和其他句子，其中的数字带有 C1 这样的编号；然后是待核对的句子，每个待关联的数字后面有 [N1] 这样的编号。
output: |
  对每个 N，先依据文字判断它衡量什么、属于谁、是哪个期间，再到 C 中寻找。
  该数字可能有误，所以数值不同也要关联；不要因为数值相近而关联。不要计算。
  只回复 JSON：{"links": [{"id": "<N 的编号>", "kind": "<类别>", "of": ["<C 的编号>"]}]}，每个 N 一项。
  kind 取以下之一：
  same：重复某一个数字，指标、期间和口径都相同。
  difference：第一个数减第二个数。
  growth：第一个数相对第二个数的变动百分比。
  share：第一个数占第二个数的百分比。
  ratio：第一个数除以第二个数。
  sum：各数之和。
  none：没有恰好对应的数字，或不确定，此时 "of" 为 []。许多数字只出现一次。
data: |
  {% for table in tables %}
  表：{{ table.title }}
  {% for label, cells in table.rows.items() %}
  {{ label }}: {{ cells | join("; ") }}
  {% endfor %}

  {% endfor %}
  {% for sentence in others %}
  {{ "其他句子：\n" if loop.first }}{{ "（" ~ sentence.heading ~ "）" if sentence.heading }}{{ sentence.text }}
  {% endfor %}

  待核对的句子：
  {% for sentence in sentences %}
  {{ "（" ~ sentence.heading ~ "）" if sentence.heading }}{{ sentence.text }}
  {% endfor %}
  待关联：{% for key, number in numbers.items() %}{{ key }} = {{ number }}{{ "; " if not loop.last }}{% endfor +%}
