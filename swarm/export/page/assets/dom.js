// Every element is made here, and every string becomes a text node. Nothing is ever parsed as HTML.

// Direction overrides can make a figure read backwards.
const INVISIBLE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

const nodes = (children) =>
  children
    .flat(Infinity)
    .filter((child) => child || child === 0)
    .map((child) => (child instanceof Node ? child : String(child).replace(INVISIBLE, " ")));

/** Such as el("a.cite", {href}, "text"). Children may be nested lists, and empty ones are skipped. */
function el(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [key, value] of Object.entries(children[0]?.constructor === Object ? children.shift() : {})) {
    if (key === "style") Object.assign(element.style, value);
    else if (key.startsWith("on")) element[key] = value;
    else if (value !== null && value !== undefined) element.setAttribute(key, value);
  }
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of nodes(children)) element.append(child);
  return element;
}

const heading = (name, ...children) => el(name, { tabindex: -1 }, ...children);
const joined = (items, between) => items.filter(Boolean).flatMap((item, index) => (index ? [between, item] : [item]));
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const share = (part) => `${(100 * part).toFixed(2)}%`;

/** Gives `text.slice` by code points, which is what offsets count. A string's own indexes do not. */
function slicer(text) {
  const points = /[\ud800-\udbff]/.test(text) && [...text];
  return (start, end) => (points ? points.slice(start, end).join("") : text.slice(start, end));
}

function firstIndex(sorted, isPast) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isPast(sorted[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Null if storage is off or holds nothing. */
function recalled(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

/** False if storage is off or full. */
function remember(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** On a narrow screen the cells of such a row stand under each other, each after the name of its column. */
function stacking(row, columns) {
  row.classList.add("stacks");
  for (const [index, cell] of [...row.children].entries()) cell.dataset.label = columns[index] ?? "";
  return row;
}

function grouped(items, key) {
  const groups = new Map();
  for (const item of items) {
    const name = key(item);
    groups.get(name)?.push(item) ?? groups.set(name, [item]);
  }
  return groups;
}

/** Puts the first `size` items into `into`, and returns the button that adds more. */
function paged(into, items, make, size) {
  const more = el("button.more", { type: "button", onclick: () => add()?.querySelector("a")?.focus() });
  let shown = 0;
  function add() {
    const made = items.slice(shown, shown + size).map(make);
    into.append(...made);
    shown += made.length;
    more.hidden = shown >= items.length;
    fill(more, say("more", items.length - shown));
    return made[0];
  }
  add();
  return more;
}

/** `cells` gives an item's row. A cell that is not a `td` yet is put into one. */
function listing(name, columns, items, cells, size = 100) {
  const asCell = (cell) => (cell?.tagName === "TD" ? cell : el("td", cell));
  const row = (item) => stacking(el("tr", cells(item).map(asCell)), columns);
  const [head, body] = [
    el(
      "thead",
      el(
        "tr",
        columns.map((text) => el("th", { scope: "col" }, text)),
      ),
    ),
    el("tbody"),
  ];
  return el("div", el("div.scrolls", el(`table.list.${name}`, head, body)), paged(body, items, row, size));
}

/** One bar, of [class, amount] pairs. The figures always stand beside it as text. */
const bar = (parts, whole) =>
  el(
    "span.bar",
    parts.map(([name, amount]) => amount > 0 && el(`i.${name}`, { style: { width: share(amount / whole) } })),
  );
