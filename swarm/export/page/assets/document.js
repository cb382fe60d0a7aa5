// The whole text of a source, with every number coloured by its status.

const PART_LENGTH = 6000; // Characters, where a source has no pages.
const MAX_EAGER = 5000; // Numbers. A source with more is drawn a part at a time, as it comes into view.

class SourceText {
  constructor(id) {
    const { text, length, pages, headings } = data.documents[id];
    this.slice = slicer(text);
    this.numbers = [...allEvidence.filter((item) => item.fact.amount), ...unread].filter((item) => item.source === id);
    this.numbers.sort(inReadingOrder);
    this.blocks = [...headings.map(([start, end]) => ({ start, end })), ...this.tables(id)];
    this.blocks.sort((a, b) => a.start - b.start);
    this.starts = pages.length ? [0, ...pages.slice(1)] : this.cuts(length);
    this.parts = this.starts.map((start, index) => {
      const span = [start, this.starts[index + 1] ?? length];
      const style = { minHeight: `${Math.min((span[1] - start) / 60, 200)}rem` };
      const part = el("section.sheet", { style }, pages.length > 0 && el("h2", say("page", index + 1)));
      return Object.assign(part, { span });
    });
    this.element = el("div.sheets", this.parts);
    const draw = (entries) => entries.forEach(({ isIntersecting, target }) => isIntersecting && this.draw(target));
    const observer = new IntersectionObserver(draw, { rootMargin: "600px" });
    for (const part of this.parts)
      if (this.numbers.length > MAX_EAGER) observer.observe(part);
      else this.draw(part);
  }

  tables(id) {
    const passages = new Set(this.numbers.map((item) => item.passage).filter(Number.isInteger));
    return [...passages].flatMap((index) => {
      const [digest, starts] = data.passages[index];
      const unit = data.units[digest];
      const [from, to] = unit.pieces.at(-1)[1];
      const start = starts.at(-1);
      return unit.rows.length ? { start, end: start + to - from, unit, shift: start - from } : [];
    });
  }

  cuts(length) {
    const starts = [0];
    for (let at = PART_LENGTH; at < length; at = starts.at(-1) + PART_LENGTH) {
      const [line] = this.slice(at, at + 10 * PART_LENGTH).split("\n", 1);
      starts.push(Math.min(at + [...line].length + 1, length));
    }
    return starts;
  }

  draw(part) {
    if (part.isDrawn) return;
    part.isDrawn = true;
    const [from, to] = part.span;
    const made = [];
    let done = from;
    for (const block of this.blocks.filter(({ start, end }) => start < to && end > from)) {
      if (block.start < done && done > from) continue;
      const [start, end] = [Math.max(block.start, from), Math.min(block.end, to)];
      made.push(this.prose(done, start), block.unit ? this.table(block, start, end) : el("h3", this.marked(start, end)));
      done = end;
    }
    part.append(...nodes([made, this.prose(done, to)]));
    part.style.minHeight = "";
  }

  prose(start, end) {
    return this.slice(start, end)
      .split("\n\n")
      .map((text) => {
        const [from, to] = [start + text.length - text.replace(/^\n+/, "").length, start + [...text].length];
        start = to + 2;
        return /[^\s|]/.test(text) && el("p.prose", this.marked(from, to));
      });
  }

  /** Its rows between two offsets, under their header if that is in an earlier part. */
  table({ unit, shift }, start, end) {
    const [first, stop] = [start, end].map((at) => firstIndex(unit.rows, (row) => rowSpan(row)[0] + shift >= at));
    const row = rowMaker(unit, 0);
    const above = (rowsOver(unit)[first] ?? []).filter((index) => index < first && isHeader(unit.rows[index]));
    const own = Array.from({ length: stop - first }, (_, offset) => first + offset);
    const rows = [
      above.map((index) => row(index, ([from, to]) => this.slice(from + shift, to + shift))),
      own.map((index) => row(index, ([from, to]) => this.marked(from + shift, to + shift))),
    ];
    return own.length > 0 && el("div.scrolls", el("table.source", el("tbody", rows)));
  }

  marked(start, end) {
    const [first, stop] = [start, end].map((at) => firstIndex(this.numbers, (item) => item.start >= at));
    const parts = [];
    for (const item of this.numbers.slice(first, stop)) {
      if (item.start < start) continue;
      const to = Math.min(item.end, end);
      item.element = el("a", { href: numberLink(item) }, this.slice(item.start, to));
      parts.push(this.slice(start, item.start), paint(item));
      start = to;
    }
    return [parts, this.slice(start, end)];
  }

  partAt(offset) {
    const part = this.parts[firstIndex(this.starts, (start) => start > offset) - 1];
    this.draw(part);
    return part;
  }
}

/** A number whose findings are all dismissed is in doubt no more, and nothing bears it out either. */
function standingOf(item) {
  if (item.id && isTicked(item)) return "ticked";
  const isDismissed = item.findings?.every((finding) => decisionOn(finding).verdict === "dismissed");
  return isDismissed ? "cleared" : item.status;
}

function paint(item) {
  if (!item.element) return null;
  item.element.className = `number ${standingOf(item)}`;
  item.element.title = say(standingOf(item));
  return item.element;
}
