// The list of facts with its search and filters, and the evidence for a fact or a citation.

const NOT_STATED = "-";
const folded = (text) =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[‘’‛ʼ`′]/g, "'")
    .replace(/[“”„‟«»]/g, '"')
    .replace(/[\u2010-\u2015\u2212]/g, "-")
    .replace(/(?<=\d),(?=\d)/g, "");
const distinct = (values) => [...new Set(values)].filter(Boolean).sort();
const foldedQuotes = new Map();

const isAsked = (item, query) =>
  ["source", "page", "status"].every((name) => !query.get(name) || String(item[name] ?? "statement") === query.get(name));

// What each filter offers as [value, text], and whether a fact passes it.
const FILTERS = {
  source: {
    options: () => data.sources.map((source) => [source.id, `[${source.id}] ${source.name}`]),
    admits: (fact, value) => fact.evidence.some((item) => item.source === value),
  },
  page: {
    options: () => [...new Set(allEvidence.map((item) => item.page))].filter(Boolean).sort((a, b) => a - b).map((page) => [page, page]),
    admits: (fact, value, query) => fact.evidence.some((item) => isAsked(item, query)),
  },
  period: {
    options() {
      const texts = new Map(facts.map((fact) => [fact.period, fact.periodText]));
      const periods = distinct([...texts.keys()].flatMap((period) => [period, period?.slice(0, 4)]));
      return [...periods.map((period) => [period, texts.get(period) ?? period]), [NOT_STATED, say("not stated")]];
    },
    // A year takes in its quarters and dates.
    admits: (fact, value) => (fact.period ?? NOT_STATED) === value || fact.period?.slice(0, 4) === value,
  },
  unit: {
    options: () => [
      ...distinct(facts.map((fact) => fact.unit)).map((unit) => [unit, unit]),
      [NOT_STATED, say("not stated")],
    ],
    admits: (fact, value) => (fact.unit ?? NOT_STATED) === value,
  },
  status: {
    options: () => ["agreed", "disputed", "unchecked", "statement"].map((status) => [status, say(status)]),
    admits: (fact, value) => fact.status === value || fact.evidence.some((item) => item.status === value),
  },
};

/** Those that match by their label or figure come before those that need their quote. */
function search(query) {
  const words = folded(query.get("q") ?? "")
    .split(/\s+/)
    .filter(Boolean);
  const tests = Object.entries(FILTERS).filter(([name]) => query.get(name));
  const admitted = facts.filter((fact) => tests.every(([name, filter]) => filter.admits(fact, query.get(name), query)));
  if (!words.length) return tests.length ? admitted : admitted.sort((a, b) => isBare(a) - isBare(b));
  const quoted = ({ quote }) => foldedQuotes.get(quote) ?? foldedQuotes.set(quote, folded(quote)).get(quote);
  const [best, rest] = [[], []];
  for (const fact of admitted) {
    const { label, entity, period, periodText, amount, evidence } = fact;
    fact.words ??= folded([label, entity, period, periodText, amount, ...evidence.map((item) => item.text)].join(" "));
    const lacking = words.filter((word) => !fact.words.includes(word));
    if (!lacking.length) best.push(fact);
    else if (evidence.some((item) => lacking.every((word) => quoted(item).includes(word)))) rest.push(fact);
  }
  return best.concat(rest);
}

function factTable(shown, size) {
  const cells = (fact) => [
    el("a", { href: factLink(fact) }, nameOf(fact.evidence[0])),
    fact.periodText,
    el("td.figure", fact.amount),
    el("td.figure", fact.amount && el("bdi", fact.evidence[0].text)),
    placesOf(fact.evidence),
    statusTag(fact.status),
  ];
  return listing("facts", [...columnsOf("fact columns"), say("status")], shown, cells, size);
}

/** Has `show`, which takes the query of its link. */
function factsView() {
  const controls = {
    q: el("input", { type: "search", name: "q", placeholder: say("search hint"), autocomplete: "off" }),
  };
  for (const [name, filter] of Object.entries(FILTERS)) {
    controls[name] = el(
      "select",
      { name },
      [["", say("any")], ...filter.options()].map(([value, text]) => el("option", { value }, text)),
    );
  }
  const [count, results] = [el("p.quiet", { role: "status" }), el("div")];
  const current = () =>
    new URLSearchParams(
      Object.entries(controls)
        .map(([name, { value }]) => [name, value])
        .filter((pair) => pair[1]),
    );
  let shown = null;

  function update() {
    const query = current();
    if (shown === String(query)) return;
    shown = String(query);
    const found = search(query);
    const matches = facts.length ? say("matches", facts.length, found.length) : say("no facts");
    const step = query.get("status") === "unchecked" && stepLink();
    fill(count, joined([matches, query.has("status") && say("several"), step], " · "));
    fill(results, found.length > 0 && factTable(found));
  }

  function oninput() {
    update();
    history.replaceState(history.state, "", shown ? `#facts?${shown}` : "#facts");
  }

  const labelled = ([name, control]) => el("label", el("span", say({ q: "search", page: "page name" }[name] ?? name)), control);
  const offered = Object.entries(controls).filter(([name, control]) => name !== "page" || control.length > 1);
  const filters = el("div.filters", { role: "search", oninput }, offered.map(labelled));
  const view = el(
    "div.view",
    { id: "facts" },
    heading("h1", say("facts")),
    el("section.panel", filters, count, results, modelLegend(allEvidence)),
  );
  view.show = (query) => {
    for (const [name, control] of Object.entries(controls)) control.value = query.get(name) ?? "";
    update();
  };
  return view;
}

function evidenceView(evidence) {
  const cited = [...new Set(evidence.map((item) => item.fact))];
  const involved = [...new Set(evidence.flatMap((item) => item.findings ?? []))];
  const only = cited.length === 1 && cited[0];
  const details = only && Object.entries(only.attributes ?? {}).map((pair) => pair.join(": "));
  return [
    heading("h1", only && only.amount ? labelOf(only) : say("evidence")),
    el(
      "section.panel",
      only
        ? el(
            "p.message",
            joined(
              [only.amount && el("strong", only.amount), only.periodText, ...details, statusTag(only.status)],
              " · ",
            ),
          )
        : factTable(cited, 20),
      exhibits(evidence),
      modelLegend(evidence),
    ),
    involved.length > 0 &&
      el(
        "section.panel",
        el("h2", say("findings")),
        involved.map((finding) => findingEntry(finding)),
      ),
  ];
}
