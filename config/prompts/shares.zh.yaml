identity: 你判断报告中的百分比是谁占谁的比重。
input: 每组有比重、部分、总体三个数字，附名称、期间和原文。不要计算。
output: |
  只回复一个 JSON 对象，键恰好为 {{ keys | join(", ") }}。每个值为 "yes" 或 "no"。
  yes：按原文，该比重就是这个部分占这个总体的百分比，且期间和范围相同。
  no：其他情况。不确定时也选此项。
data: |
  {% for group in groups %}
  {{ group.key }}
  {% for figure in group.figures %}
  {{ ["比重", "部分", "总体"][loop.index0] }}: {{ figure.text }} | {{ figure.label }} | {{ figure.period }} | "{{ figure.quote }}"
  {% endfor %}
  {% endfor %}
