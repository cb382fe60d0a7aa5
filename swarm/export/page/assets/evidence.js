// Cards that show numbers where they stand: in their passage or table, and on the page of a PDF.

const WHOLE_TABLE = 12; // Rows. A longer table is cut to its head and the rows about the numbers.
const MAX_HEAD_ROWS = 4;
const MAX_MARKED_ROWS = 40;
const MORE_ROWS = 200;

/** A unit at one place in its source. */
class Passage {
  constructor(index, evidence, culprit) {
    const [digest, starts] = data.passages[index];
    const unit = (this.unit = data.units[digest]);
    this.slice = unit.slice ??= slicer(unit.text);
    this.pieces = unit.pieces.map(([kind, span], at) => ({ kind, span, shift: starts[at] - span[0] }));
    this.body = this.pieces.at(-1);
    this.firstNumber = byPassage.get(index).reduce((first, item) => Math.min(first, item.start), Infinity);
    const lent = new Map(evidence.flatMap((item) => item.context).map((span) => [span[0], span]));
    const own = evidence.map((item) => [item.start, item.end, item === culprit ? "culprit" : "hit"]);
    const isApart = ([start, end]) => !own.some((mark) => mark[0] < end && start < mark[1]);
    const lending = lent.size > MAX_MARKED_ROWS ? [] : [...lent.values()].filter(isApart);
    this.marks = [...own, ...lending.map((span) => [...span, "lent"])].sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  }

  /** Those that start in a span of the unit, with offsets in the unit. */
  marksIn([start, end], shift = this.body.shift) {
    const first = (offset) => firstIndex(this.marks, (mark) => mark[0] >= offset + shift);
    return this.marks.slice(first(start), first(end)).map(([from, to, kind]) => [from - shift, to - shift, kind]);
  }

  /** The spans of those that have a mark. */
  paragraphs() {
    let [start] = this.body.span;
    const spans = this.slice(...this.body.span)
      .split("\n\n")
      .map((text) => [start, (start += [...text].length + 2) - 2]);
    return spans.filter((span) => this.marksIn(span).length > 0);
  }

  marked(span, shift) {
    const parts = [];
    let done = span[0];
    for (const [start, end, kind] of this.marksIn(span, shift)) {
      const [from, to] = [Math.max(start, done), Math.min(end, span[1])];
      if (from >= to) continue;
      parts.push(this.slice(done, from), highlight(kind, this.slice(from, to)));
      done = to;
    }
    return [parts, this.slice(done, span[1])];
  }
}

const highlight = (kind, text) =>
  kind === "lent"
    ? el("span.lent", { title: say("lends") }, text)
    : el(`mark.${kind}`, { title: kind === "culprit" ? say("culprit") : null }, text);

const blanks = (count) => [count > 0 && el("td"), count > 1 && el("td", { colspan: count - 1 })];
const rowSpan = ([cells]) => [cells[0][0][0], cells.at(-1)[0][1]];

const isHeader = ([cells]) => cells.some((cell) => cell[5] === "header");
const hasFigure = ([cells]) => cells.some((cell) => cell[5] === "figure");

/** For each row, those above it that say what its figures are: the nearest header, date and bare label. */
function rowsOver(unit) {
  let [header, dated, label] = [[], [], []];
  unit.slice ??= slicer(unit.text);
  return (unit.over ??= unit.rows.map((row, index) => {
    if (isHeader(row) && header.at(-1) === index - 1) header = [...header, index].slice(-MAX_HEAD_ROWS);
    else if (isHeader(row)) [header, dated, label] = [[index], ...[dated, label].map((rows) => rows.filter((at) => at === index - 1))];
    else if (!hasFigure(row) && /\d{4}/.test(unit.slice(...rowSpan(row)))) [dated, label] = [[index], []];
    else if (!hasFigure(row) && row[0].length === 1) label = [index];
    return [...header, ...dated, ...label];
  }));
}

/** Gives a function that makes the row of an index. `content` makes what stands in a cell's span. */
function rowMaker(unit, head) {
  const { rows } = unit;
  unit.width ??= rows.reduce((most, [cells]) => Math.max(most, cells.at(-1)[1] + cells.at(-1)[2]), 0);
  unit.indents ??= [...new Set(rows.map((row) => row[1]))].sort((a, b) => a - b);
  return (index, content) => {
    const [cells, indent] = rows[index];
    const tag = index < head || isHeader(rows[index]) ? "th" : "td";
    let next = 0;
    const made = cells.map(([span, column, colspan]) => {
      const gap = blanks(column - next);
      const style = column ? {} : { paddingLeft: `${0.6 + 0.8 * Math.min(unit.indents.indexOf(indent), 4)}em` };
      const name = `${tag}.${column === 0 || span[1] - span[0] > 24 ? "words" : "figure"}`;
      next = column + colspan;
      return [gap, el(name, { colspan: colspan > 1 ? colspan : null, style }, content(span))];
    });
    return el("tr", { tabindex: -1 }, made, blanks(unit.width - next));
  };
}

function rowsToShow(passage, head) {
  const { rows } = passage.unit;
  if (rows.length <= WHOLE_TABLE) return [...rows.keys()];
  const rowOf = ([start]) => firstIndex(rows, (row) => rowSpan(row)[1] > start - passage.body.shift);
  const rowsOf = (...kinds) => [...new Set(passage.marks.filter((mark) => kinds.includes(mark[2])).map(rowOf))];
  let marked = rowsOf("hit", "culprit");
  if (marked.length > MAX_MARKED_ROWS) {
    marked = [...marked.slice(0, MAX_MARKED_ROWS / 2), ...marked.slice(-MAX_MARKED_ROWS / 2), ...rowsOf("culprit")];
  }
  const near = marked.flatMap((row) => [row - 1, row, row + 1]);
  const shown = new Set([...Array(head).keys(), ...near, ...near.flatMap((row) => rowsOver(passage.unit)[row] ?? [])]);
  // A button in place of a single row would save nothing.
  const isAlone = (row) => (row === 0 || shown.has(row - 1)) && (row === rows.length - 1 || shown.has(row + 1));
  return [...rows.keys()].filter((row) => shown.has(row) || isAlone(row));
}

function sourceTable(passage) {
  const { rows } = passage.unit;
  const above = firstIndex(rows, (row) => rowSpan(row)[1] + passage.body.shift > passage.firstNumber);
  // The head ends with the last row above the numbers that has more than a label.
  const head = rows.slice(0, Math.min(above, MAX_HEAD_ROWS)).findLastIndex(([cells]) => cells.at(-1)[1] > 0) + 1;
  const make = rowMaker(passage.unit, head);
  const row = (index) => make(index, (span) => passage.marked(span));
  const { width } = passage.unit;

  function skipped(from, to) {
    const onclick = () => {
      const upTo = Math.min(to, from + MORE_ROWS);
      const made = Array.from({ length: upTo - from }, (_, offset) => row(from + offset));
      line.replaceWith(...nodes([made, skipped(upTo, to)]));
      made[0].focus({ preventScroll: true });
    };
    const line =
      from < to &&
      el("tr.skipped", el("td", { colspan: width }, el("button", { type: "button", onclick }, say("rows", to - from))));
    return line;
  }

  const shown = rowsToShow(passage, head);
  const body = shown.map((index, at) => [skipped(at ? shown[at - 1] + 1 : 0, index), row(index)]);
  return el("div.scrolls", el("table.source", el("tbody", body, skipped(shown.at(-1) + 1, rows.length))));
}

function passageView(evidence, culprit) {
  const [first] = evidence;
  if (first.passage === null) {
    // Only its quote is known. If the number is in that twice, neither is marked.
    const parts = first.quote.split(first.text);
    const mark = highlight(first === culprit ? "culprit" : "hit", first.text);
    return el("div.passage", el("p.prose", parts.length === 2 ? [parts[0], mark, parts[1]] : first.quote));
  }
  const passage = new Passage(first.passage, evidence, culprit);
  const marked = (piece) => passage.marked(piece.span, piece.shift);
  const pieces = (kind) => passage.pieces.filter((piece) => piece.kind === kind);
  const lends = (piece) => passage.marksIn(piece.span, piece.shift).length > 0;
  const outer = [...pieces("title"), ...pieces("heading").slice(0, -2)];
  const headings = [...outer.filter(lends), ...pieces("heading").slice(-2)];
  return el(
    "div.passage",
    headings.length > 0 &&
      el(
        "p.trail",
        joined(
          headings.map((piece) => el("bdi", marked(piece))),
          " › ",
        ),
      ),
    pieces("caption").map((piece) => el("p.caption", marked(piece))),
    passage.unit.rows.length
      ? sourceTable(passage)
      : passage.paragraphs().map((span) => el("p.prose", passage.marked(span))),
  );
}

const cropSource = (crop) => `data:image/webp;base64,${crop.image}`;
// Printing does not wait for a picture that is new to the browser, so all are loaded now and held.
const loadedCrops = Object.values(data.crops.drawn).map((crop) => el("img", { src: cropSource(crop) }));

function cropView(crop, evidence, culprit) {
  const box =
    (item) =>
    ([left, top, right, bottom]) => {
      const style = { left: share(left), top: share(top), width: share(right - left), height: share(bottom - top) };
      return el(`span.box.${item === culprit ? "culprit" : "hit"}`, { style });
    };
  const [[width, height], alt] = [crop.size, say("crop", evidence[0].where)];
  const picture = el("img", { src: cropSource(crop), width, height, alt });
  const boxes = evidence.map((item) => crop.boxes[item.start]?.map(box(item)));
  const missed = boxes.filter((made) => !made).length;
  function onclick({ currentTarget: paper }) {
    paper.ariaPressed = paper.ariaPressed !== "true";
    const box = paper.querySelector(".box.culprit") ?? paper.querySelector(".box") ?? paper;
    box.scrollIntoView({ block: "nearest", inline: "center" });
  }
  const pressable = { type: "button", title: say("enlarge"), "aria-pressed": false, style: { maxWidth: `${width}px` }, onclick };
  return el(
    "figure.crop",
    el("div.viewport", el("button.paper", pressable, picture, boxes)),
    el("figcaption", alt, missed > 0 && [" · ", say("unboxed", missed)]),
  );
}

/** A card for each passage and page, the culprit's first. */
function exhibits(evidence, finding = null, size = 8) {
  const culprit = finding?.culprit;
  const groups = [
    ...grouped(evidence, (item) => `${item.source}/${item.page}/${item.passage ?? `at ${item.start}`}`).values(),
  ];
  groups.sort((a, b) => b.includes(culprit) - a.includes(culprit));

  function card(group) {
    const source = sources.get(group[0].source);
    const crop = finding && data.crops.drawn[`${finding.id}/${source.id}:${group[0].start}`];
    const name = el("a", { href: `#source/${source.id}` }, el("bdi", source.name));
    const blame = group.includes(culprit) && el("span.tag.error", `${say("culprit")}: `, el("bdi", culprit.text));
    const body = el("div.sides", crop && cropView(crop, group, culprit), passageView(group, culprit));
    const shown = group.includes(culprit) ? culprit : group.find((item) => item.fact.amount);
    const whole = shown && data.documents[source.id] && el("a", { href: numberLink(shown) }, say("in context"));
    return el("section.exhibit", el("header", el("strong", placesOf(group, 2)), name, whole, blame), body);
  }

  const cards = el("div.exhibits");
  return el("div", cards, paged(cards, groups, card, size));
}

/** A wide table scrolls sideways, and its number may lie beyond the edge. */
function revealMarks(within) {
  for (const scroller of within.querySelectorAll(".passage .scrolls")) {
    const mark = scroller.querySelector("mark.culprit") ?? scroller.querySelector("mark");
    if (mark)
      scroller.scrollLeft += Math.max(
        0,
        mark.getBoundingClientRect().right + 24 - scroller.getBoundingClientRect().right,
      );
  }
}

const statusTag = (status) => el(`span.status.${status}`, say(status));
const labelOf = (fact) =>
  el(
    "bdi",
    sources.size > 1 && fact.entity && `${fact.entity}: `,
    fact.label,
    fact.evidence.some((item) => item.model) && "†",
  );

/** The number among the words around it. */
function quoteOf({ quote, text }, reach = 70) {
  const [before, ...rest] = quote.split(text);
  if (!rest.length) return el("span.quote", quote.slice(0, 2 * reach));
  const [left, right] = [[...before], [...rest.join(text)]];
  const opening = [left.length > reach && "…", left.slice(-reach).join("")];
  return el("span.quote", opening, el("b", text), right.slice(0, reach).join(""), right.length > reach && "…");
}

const isBare = (fact) => fact.label === say("no label");
/** A number with no label is told by its quote. */
const nameOf = (item) => (isBare(item.fact) ? quoteOf(item) : labelOf(item.fact));
const modelLegend = (evidence) =>
  evidence.some((item) => item.model && item.fact.amount) && el("p.quiet", say("legend"));
