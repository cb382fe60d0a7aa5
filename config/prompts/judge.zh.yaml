identity: 你对照原文核查标签。只报告，不修改。
input: 数据中的每一项包含报告的一段引文，以及关于它的一个说法。
output: |
  只回复一个 JSON 对象 {"verdicts": [{"id": "item1", "verdict": "..."}]}，每一项的 verdict 为下列之一：
  "supported"：引文支持该说法。
  "unsupported"：不支持，或无法判断。
  "unit_unclear"：数字的单位或量级有歧义。
  "basis_unclear"：口径不明，如实际还是预计、是否经调整、部分还是整体。
data: |
  {% for heading in headings %}
  # {{ heading }}
  {% endfor %}
  {% for key, item in items.items() %}

  {{ key }}{{ "（" ~ item.heading ~ "）" if item.heading }}
  引文：{{ item.quote }}
  {% if item.number %}
  说法：{{ item.number }} 是{{ " " ~ item.period ~ " 的" if item.period }}{{ item.subject }}{{ "（" ~ item.basis ~ "）" if item.basis }}。
  {% else %}
  说法：这是一条独立的陈述{{ "，关于" ~ item.subject if item.subject }}{% for name, value in item.fields.items() %}；{{ name }} 为 {{ value }}{% endfor %}。
  {% endif %}
  {% endfor %}
