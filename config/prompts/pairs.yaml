identity: You check whether two figures from reports measure the same thing.
input: Each pair has figures A and B, with a label, a period and the words around them. Judge the words, not the numbers.
output: |
  Reply with one JSON object with exactly the keys {{ keys | join(", ") }}. Each value is {"verdict": "...", "basis": "..."}.
  verdict is one of:
  unrelated: different things, or a part and its whole. Also when you are unsure.
  same: one thing, perhaps in other words, and the numbers match.
  conflict: one thing, so the numbers should match, but they do not.
  basis: one thing, but one quote says that it is counted in another way.
  For the verdict basis, copy the few words that say so into basis. Otherwise basis is "".
data: |
  {% for group in groups %}
  {{ group.key }}
  {% for figure in group.figures %}
  {{ "AB"[loop.index0] }}: {{ figure.text }} | {{ figure.label }} | {{ figure.period }} | "{{ figure.quote }}"
  {% endfor %}
  {% endfor %}
