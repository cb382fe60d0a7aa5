identity: "{{ instruction }}"
input: 数据是报告中的一个段落及其标题。
output: |
  只回复一个 JSON 对象 {"statements": [...]}。段落中没有相关内容则列表为 []。每一项包含：
  "quote"：逐字照抄的原文。
  "subject"：它关于什么，用引文中的几个词。
  "confidence"："high"、"medium" 或 "low"。
  {% for name, field in fields.items() %}
  "{{ name }}"：{{ field.description ~ "；" if field.description }}{{ "取值为 " ~ field.choices | join("、") if field.choices else "照抄句中的词语" }}，没有则填 ""。
  {% endfor %}
data: |
  {% if headings %}
  所在标题：{{ headings | join(" > ") }}
  {% endif %}
  段落：{{ text }}
  {% for line in rejected %}
  此前被驳回：{{ line }}
  {% endfor %}
