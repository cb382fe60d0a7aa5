// The view of a source beside what bears out the number that is chosen, with the steps through the unchecked ones.

const MAX_AGREEMENTS = 5;
const hasDocuments = Object.keys(data.documents).length > 0;
const stillOpen = () => openNumbers.filter((item) => !isTicked(item));
const stepLink = () =>
  hasDocuments && stillOpen().length > 0 && el("a", { href: numberLink(stillOpen()[0]) }, say("step through"));

let agreementsByNumber = null;
function agreementsOf(item) {
  if (!agreementsByNumber) {
    const all = data.agreements.map(([kind, indexes]) => ({ kind, numbers: indexes.map((at) => allEvidence[at]) }));
    const pairs = all.flatMap((agreement) => agreement.numbers.map((number) => [number, agreement]));
    agreementsByNumber = grouped(pairs, ([number]) => number);
  }
  return (agreementsByNumber.get(item) ?? []).map(([, agreement]) => agreement);
}

function agreementView({ kind, numbers }, chosen) {
  const line = (item) =>
    el(
      "li",
      { "aria-current": item === chosen ? "true" : null },
      el("a.figure", { href: data.documents[item.source] ? numberLink(item) : factLink(item.fact) }, el("bdi", item.text)),
      el("span", nameOf(item), el("span.quiet", " ", joined([item.fact.periodText, placesOf([item])], " · "))),
    );
  const list = el("ul.agreement");
  return el("section", el("h3", kind), list, paged(list, numbers, line, 12));
}

function numberView(item) {
  const { fact } = item;
  const agreements = item.status === "agreed" ? agreementsOf(item) : [];
  const list = el("div.agreements");
  return [
    el("h2", el("bdi", item.text), " ", statusTag(standingOf(item))),
    fact && !isBare(fact) && el("p", el("a", { href: factLink(fact) }, labelOf(fact))),
    el("p.quiet", joined([fact?.amount, fact?.periodText, placesOf([item])], " · ")),
    item.findings?.map((finding) => findingEntry(finding)),
    item.status !== "disputed" && el("p", say(`about ${item.status}`)),
    item.id && isTicked(item) && el("p.quiet", signature(decisionOn(item))),
    list,
    paged(list, agreements, (agreement) => agreementView(agreement, item), MAX_AGREEMENTS),
  ];
}

/** Has `show`, `choose`, which takes a source and an offset, `step` and `tick`. */
function documentView() {
  const texts = new Map();
  const option = (id) => el("option", { value: id }, `[${id}] ${sources.get(id).name}`);
  const source = el("select", { onchange: () => open(source.value) }, Object.keys(data.documents).map(option));
  const page = el("select", { onchange: () => turnTo(text.parts[page.value - 1]) });
  const labelled = (key, control) => el("label", el("span", say(key)), control);
  const pickers = el("div.filters", source.length > 1 && labelled("source", source), labelled("page name", page));
  const button = (key, onclick) => el(`button.${key.replace(" ", "-")}`, { type: "button", onclick }, say(key));
  const [tick, untick] = [button("tick off", () => view.tick()), button("untick", () => decide(chosen, { verdict: null }))];
  const steps = el("div.steps", button("previous", () => view.step(-1)), button("next unchecked", () => view.step(1)), tick, untick);
  const [progress, about, body] = [el("p.quiet", { role: "status" }), el("div.about-number"), el("div.text")];
  const kinds = ["agreed", "disputed", "unchecked", "unread", "ticked"].filter((kind) => kind !== "unread" || unread.length);
  const keys = el("p.keys", kinds.map((kind) => el(`span.number.${kind}`, say(kind))));
  const panel = el("aside.inspector.panel", pickers, keys, openNumbers.length > 0 && [progress, steps], about);
  const view = el("div.view", { id: "document" }, heading("h1", say("document")), el("div.reading", panel, body));
  let [text, chosen, related, position] = [null, null, [], null];

  function open(id) {
    if (!texts.has(id)) texts.set(id, new SourceText(id));
    if (text === texts.get(id)) return;
    [text, source.value, position] = [texts.get(id), id, { source: id, start: -1 }];
    fill(body, text.element);
    fill(page, data.documents[id].pages.map((_, index) => el("option", index + 1)));
    page.parentElement.hidden = !page.length;
  }

  function turnTo(part) {
    text.draw(part);
    part.scrollIntoView();
    position = { source: source.value, start: part.span[0] - 1 };
  }

  function update() {
    fill(progress, say("ticked of", openNumbers.length, openNumbers.length - stillOpen().length));
    tick.hidden = !chosen?.id || isTicked(chosen);
    untick.hidden = !chosen?.id || !isTicked(chosen);
    fill(about, chosen ? numberView(chosen) : el("p.quiet", say("about document")));
  }

  function select(item) {
    open(item.source);
    text.partAt(item.start);
    for (const other of [chosen, ...related]) for (const name of ["aria-current", "data-related"]) other?.element?.removeAttribute(name);
    chosen = position = item;
    related = [...agreementsOf(item).flatMap(({ numbers }) => numbers), ...(item.findings ?? []).flatMap(({ evidence }) => evidence)];
    for (const other of related) other.element?.setAttribute("data-related", "");
    item.element?.setAttribute("aria-current", "true");
    page.value = item.page ?? "";
    update();
    history.replaceState(history.state, "", numberLink(item));
    return item.element ?? text.partAt(item.start);
  }

  view.show = () => {
    if (!text) open(source.value);
    update();
  };
  view.choose = (id, start) => {
    if (!Object.hasOwn(data.documents, id)) return null;
    open(id);
    const item = text.numbers.find((number) => number.start === Number(start));
    return item && select(item);
  };
  /** To the next that is not ticked off, and from the last round to the first. */
  view.step = (by) => {
    const left = by > 0 ? stillOpen() : openNumbers.filter((item) => !isTicked(item) || item !== chosen).reverse();
    const item = left.find((other) => by * inReadingOrder(other, position) > 0) ?? left[0];
    if (item) select(item).scrollIntoView({ block: "center", inline: "center" });
  };
  view.tick = () => {
    if (!chosen?.id) return;
    decide(chosen, { verdict: "ticked" });
    view.step(1);
  };
  body.onclick = (event) => {
    const link = event.target.closest("a.number");
    if (!link || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    view.choose(...link.hash.split("/").slice(1));
  };
  decisionWatchers.push((changed) => {
    changed.flatMap((item) => item.evidence ?? item).forEach(paint);
    if (text && changed.length) update();
  });
  return view;
}
