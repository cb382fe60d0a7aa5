identity: 你判断报告中的两个数字是否指同一指标。
input: 每组有 A、B 两个数字，附名称、期间和原文。依据文字判断，不要依据数值。
output: |
  只回复一个 JSON 对象，键恰好为 {{ keys | join(", ") }}。每个值为 {"verdict": "...", "basis": "..."}。
  verdict 取以下之一：
  unrelated：不同指标，或部分与整体。不确定时也选此项。
  same：同一指标（说法可以不同），数值一致。
  conflict：同一指标，数值本应一致却不一致。
  basis：同一指标，但一方原文写明口径不同。
  选 basis 时，把写明口径的几个字照抄到 basis；否则 basis 为 ""。
data: |
  {% for group in groups %}
  {{ group.key }}
  {% for figure in group.figures %}
  {{ "AB"[loop.index0] }}: {{ figure.text }} | {{ figure.label }} | {{ figure.period }} | "{{ figure.quote }}"
  {% endfor %}
  {% endfor %}
