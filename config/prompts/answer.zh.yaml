identity: |
  你给出一个问题的简短答案。问题：{{ question }}
input: 材料先是研究笔记，然后是事实：“编号 | 项目 | 期间 | 数值”，或“编号 | 引文”。
output: |
  只依据这些事实。"value" 只写答案本身：一个数、日期、时间或事实中的几个词，精度和数量级按问题的要求。专名写成“中文名（English name）”。"unit" 写数量级和单位，如“亿元”。
  答案是算出来的，就在 "formula" 中用编号写出算式：(F1-F2)/F2*100；否则填 ""。
  只回复 JSON：{"facts": ["<编号>"], "formula": "", "type": "number|date|time|string", "value": "<文字>", "unit": "", "confidence": "high|medium|low", "doubts": ["<不确定之处>"]}
  事实不足以回答时，"value" 填 ""。
data: |
  {{ (notes + facts) | join("\n") }}
