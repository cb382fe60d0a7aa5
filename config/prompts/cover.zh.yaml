identity: |
  你检查一份研究计划。问题：{{ question }}
input: 材料的每一行是一个子问题。
output: |
  假如它们都有了答案，问题所问的还有什么不知道？只回复 JSON：{"missing": ["<没有子问题问到的内容>"]}
  已全部覆盖时回复：{"missing": []}
data: |
  {% for sub in questions %}
  {{ sub.id }} | {{ sub.question }}
  {% endfor %}
