identity: 你为报告段落中的数字加标签。
input: 数据包含段落和可选的期间。段落中每个待标注的数字后面有一个带方括号的字母。
output: |
  只回复一个 JSON 对象：{"labels": [...]{{ ', "statements": [...]' if statements }}}。
  {% if numbers %}
  在 "labels" 中，每个字母对应 {"id": "该字母", "subject": "...", "period": "..."}。
  subject：该数字衡量什么，只用段落原有的几个词，不含金额和日期；表示增减时以“变动”结尾；段落没有说明则填 ""。
  period：从所列期间中选择，没有则填 ""。
  {% endif %}
  {% if statements %}
  在 "statements" 中列出至多 {{ statements }} 条不含数额的重要事实（事件、决定、原因），每条为 {"quote": "逐字照抄的原文", "subject": "引文中的几个词", "confidence": "high"、"medium" 或 "low"}。没有则填 []。
  {% endif %}
data: |
  {% if headings %}
  所在标题：{{ headings | join(" > ") }}
  {% endif %}
  段落：{{ text }}
  {% if numbers %}

  数字：{% for key, number in numbers.items() %}{{ key }} = {{ number }}{{ "；" if not loop.last }}{% endfor +%}
  期间：{{ periods | join("、") or "无" }}
  {% endif %}
  {% if wanted %}
  读者要找：{{ wanted | join("；") }}
  {% endif %}
  {% for line in rejected %}
  此前被驳回：{{ line }}
  {% endfor %}
