// A draft's figures, each beside the passages of the sources that it was held against.

const TIE_OUT_STATUSES = ["matched", "different", "not_found"];
const isTieOut = data.sources.some((source) => source.against);
const findingsById = new Map(findings.map((finding) => [finding.id, finding]));

const tieOut = data.tie_out.map(([place, status, against, formula, finding]) => ({
  item: numberAt(place),
  status,
  against: against.map(numberAt),
  formula,
  finding: findingsById.get(finding),
}));
const tieOutByStatus = grouped(tieOut, (row) => row.status);
const tiedAs = (status) => tieOutByStatus.get(status) ?? [];

/** As `headline` gives it. Only a draft that was read whole and is matched throughout is green. */
function tieOutHeadline() {
  if (!tieOut.length) return ["warning", say("no figures")];
  const different = tiedAs("different").filter((row) => !row.finding || decisionOn(row.finding).verdict !== "dismissed");
  const isOpen = different.length || tiedAs("not_found").length || standing("warning");
  const isWhole = data.is_all_checked && !data.numbers.unread;
  const tone = standing("error") ? "error" : isOpen || !isWhole ? "warning" : "good";
  return [tone, say("tied", tieOut.length, ...TIE_OUT_STATUSES.map((status) => tiedAs(status).length))];
}

function tieOutRow({ item, status, against, formula, finding }) {
  const about = [
    el("a", { href: factLink(item.fact) }, el("strong", el("bdi", item.text))),
    labelOf(item.fact),
    item.fact.periodText,
    statusTag(status),
    finding && el("a", { href: findingLink(finding) }, say("position", finding.index + 1, findings.length)),
  ];
  return el(
    "article.tied.panel",
    el("h2", joined(about, " · ")),
    formula && el("p", say("worked out"), el("span.equation", formula)),
    exhibits([item, ...against], finding),
  );
}

/** Has `show`, which takes the query of its link. */
function tieOutView() {
  const option = (value, text, rows) => el("option", { value }, `${text} (${digits(rows.length)})`);
  const control = el(
    "select",
    { name: "status" },
    option("", say("any"), tieOut),
    TIE_OUT_STATUSES.map((status) => option(status, say(status), tiedAs(status))),
  );
  const [count, results] = [el("p.quiet", { role: "status" }), el("div")];
  let shown = null;

  function update() {
    if (shown === control.value) return;
    shown = control.value;
    const [rows, list] = [shown ? tiedAs(shown) : tieOut, el("div.tied-rows")];
    fill(count, say("figures", tieOut.length, rows.length));
    const more = paged(list, rows, tieOutRow, 25);
    more.addEventListener("click", () => revealMarks(list));
    revealMarks(fill(results, list, more));
  }

  function oninput() {
    update();
    history.replaceState(history.state, "", shown ? `#tie-out?status=${shown}` : "#tie-out");
  }

  const filters = el("div.filters", { oninput }, el("label", el("span", say("status")), control));
  const view = el(
    "div.view",
    { id: "tie-out" },
    heading("h1", say("tie-out")),
    el("section.panel", el("p", say("about tie-out")), filters, count),
    results,
  );
  view.show = (query) => {
    control.value = TIE_OUT_STATUSES.includes(query.get("status")) ? query.get("status") : "";
    update();
  };
  return view;
}
