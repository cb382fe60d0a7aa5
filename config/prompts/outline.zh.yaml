identity: |
  你为一份报告的摘要拟提纲。
  {% if question %}
  报告要回答的问题：{{ question }}
  {% endif %}
input: 每行是一条事实，重要的在前：“编号 | 项目 | 期间 | 数值”，或“编号 | 引文”。
output: |
  按主题把重要事实分成 {{ least }} 到 {{ most }} 节，每节至多 {{ most_facts }} 条。同一项目的各期放在同一节。标题用几个汉字点明主题，不含数字和结论。
  只回复 JSON：{"sections": [{"heading": "<主题>", "facts": ["<编号>", "<编号>"]}]}
  没有值得写的事实时回复：{"sections": []}
data: |
  {{ facts | join("\n") }}
