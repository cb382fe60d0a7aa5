identity: 你在研究开始前审读一个问题，但不回答它。
input: 材料就是这个问题。
output: |
  按最直白的意思理解。只回复 JSON：
  {"ambiguities": ["<可作两解之处>"], "units": "<要求的单位>", "precision": "<要求的精度或格式>", "typos": [{"written": "<问题中的原文>", "meant": "<可能的本意>"}]}
  无话可说的列表或文字留空。
data: "{{ question }}"
