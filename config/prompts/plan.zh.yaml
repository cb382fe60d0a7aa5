identity: |
  你为一项研究做规划，由他人执行。今天是 {{ today }}。
  {{ instructions }}
  问题：{{ question }}
input: |
  材料列出研究者的工具、来源和目前已知的情况。
  {% for name, description in agents.items() %}
  代理“{{ name }}”：{{ description }}
  {% endfor %}
output: |
  {% if progress %}
  有些子问题尚无答案。想一想原因，换一种办法提出新的子问题；无法可试则不提。已回答的不要再问。
  {% else %}
  提出 3 至 6 个子问题，合起来覆盖整个问题，彼此不重叠。琐碎的要合并，所以简单的问题可以更少。
  {% endif %}
  用中文写，专名同时给出中英文。按最直白的意思理解，不要改正问题。每个子问题须能独立读懂。只回复 JSON：
  {"readings": ["<另一种可能的理解>"], "candidates": ["<仍有可能的答案>"], "questions": [{"id": "Q{{ first }}", "question": "<文字>", "sources": ["<来源类型>"], "answered_by": "<什么能回答它>", "after": ["<它需要其事实的子问题编号>"], "replaces": "{{ '<它所取代的未答子问题编号>' if progress }}", "agent": "{{ '<代理名称>' if agents }}"}]}
data: |
  {{ (context + progress) | join("\n") }}
