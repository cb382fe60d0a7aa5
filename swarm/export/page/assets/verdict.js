// The first view: the verdict, the list of findings, and the one that is chosen.

const EQUATION = /((?:[-−(]?[\d.,]+[%)]? [+−×÷/-] )+[-−(]?[\d.,]+[%)]? = [-−]?[\d.,]*\d%?)/;
const PASS = 0.9; // The share of the numbers that must have been checked for the verdict to be green.
const isMostlyUnchecked = 2 * numbersChecked < numbersInAll;

/** Its tone and its words. An audit leads with the share that was checked. */
function headline() {
  if (data.stop === "failed") return ["error", say("failed")];
  if (data.answer) return ["", [data.answer.value, data.answer.unit].filter(Boolean).join(" ")];
  if (data.question) return data.answering ? ["", say("answered", data.answering)] : ["warning", say("nothing found")];
  if (isTieOut) return tieOutHeadline();
  if (!facts.length) return ["warning", say("no facts")];
  if (!numbersChecked) return ["warning", say("unchecked all")];
  const led = (words) => say(isMostlyUnchecked ? "only checked" : "checked", percentOf(numbersChecked, numbersInAll), words);
  if (standing("error") || standing("warning")) return [standing("error") ? "error" : "warning", led(severities())];
  const isPass = data.stop === "goal_met" && numbersChecked >= PASS * numbersInAll && !data.numbers.unread;
  const tone = !data.is_all_checked || isMostlyUnchecked ? "warning" : isPass ? "good" : "";
  return [tone, led(say(findings.length ? "all dismissed" : data.is_all_checked ? "clean" : "clean in part"))];
}

const tile = (name, figure, ...below) => el("div.tile", el("dt", say(name)), el("dd", el("strong", figure), below));

function numbersTile() {
  const tied = [...TIE_OUT_STATUSES.map((status) => [status, tiedAs(status).length]), ["unread", data.numbers.unread]];
  const parts = (isTieOut ? tied : Object.entries(data.numbers)).filter(([status, count]) => status !== "unread" || count);
  const all = sum(parts.map(([, count]) => count));
  const link = (status) => (status === "unread" && unread.length ? numberLink(unread[0]) : `#${isTieOut ? "tie-out" : "facts"}?status=${status}`);
  const key = ([status, count]) =>
    el(`a.status.${status}`, { href: link(status) }, `${digits(count)} ${say(status)}`);
  return tile("numbers", [digits(all), bar(parts, all)], el("span.keys", parts.map(key)));
}

function checkedTile() {
  const ticked = openNumbers.length - stillOpen().length;
  const below = [say("checks", data.checks.passed, data.checks.failed), ticked > 0 && say("ticked more", ticked)];
  return tile("checked tile", percentOf(numbersChecked, numbersInAll), joined(below, say("comma")));
}

function costTile() {
  const { usage } = data;
  if (!usage.calls && !usage.cached_calls) return tile("cost", say("no cost"), say("no model"));
  const tokens = say("tokens", usage.input_tokens + usage.output_tokens + usage.unconfirmed_tokens);
  const calls = [say("calls", usage.calls), usage.cached_calls > 0 && say("cached", usage.cached_calls)];
  if (usage.cost === null) return tile("cost", tokens, joined([...calls, say("no price")], say("comma")));
  return tile("cost", Number(usage.cost).toFixed(4), joined([tokens, ...calls], say("comma")));
}

function summary() {
  const [tone, words] = headline();
  const [confirmed, dismissed] = [decidedAs("confirmed"), decidedAs("dismissed")];
  const remarks = [
    data.answer && say("confidence", say(data.answer.confidence)),
    isTieOut && findings.length > 0 && el("strong", severities(), say("full stop")),
    !data.question && !isTieOut && isMostlyUnchecked && el("strong", say("no pass")),
    data.reason,
    data.error !== data.reason && data.error,
    data.completeness && say("completeness", data.completeness),
    data.review && el("strong", say("review")),
    data.gaps.length > 0 && el("a", { href: "#gaps" }, say("open gaps", data.gaps.length)),
    !data.question && stepLink(),
  ];
  const reviewing = findings.length
    ? tile(
        "findings",
        data.question ? severities() : say("to review", findings.length - confirmed - dismissed),
        say("decided", confirmed, dismissed),
      )
    : tile("findings", "0");
  return [
    el(
      "div.lead",
      el("p.about", el("bdi", document.title)),
      heading(`h1.${tone}`, words),
      el("p.quiet", joined(remarks, " ")),
    ),
    el("dl.tiles", checkedTile(), numbersTile(), reviewing, costTile()),
  ];
}

function uncheckedSummary() {
  const figures = data.unchecked_in_summary.map(numberAt).filter(Boolean);
  const cells = (item) => [
    el("a", { href: numberLink(item) }, el("bdi", item.text)),
    placesOf([item]),
    quoteOf(item),
    statusTag(standingOf(item)),
  ];
  const panel = el("section.panel", { id: "unchecked-summary" });
  const update = () =>
    fill(
      panel,
      el("h2", say("unchecked summary")),
      el("p.quiet", say("about summary")),
      listing("figures", [...columnsOf("figure columns"), say("status")], figures, cells, 30),
    );
  decisionWatchers.push((changed) => changed.some((item) => figures.includes(item)) && update());
  return figures.length > 0 && update();
}

const severityTag = (finding) => el(`span.tag.${finding.severity}`, say(finding.severity));

function findingEntry(finding, link = el("a", { href: findingLink(finding) })) {
  link.className = `entry ${decisionOn(finding).verdict ?? ""}`;
  const about = el("span.quiet", `${placesOf(finding.culprit ? [finding.culprit] : finding.evidence)} · ${finding.kind}`);
  return fill(
    link,
    el("span.line", severityTag(finding), about, verdictTag(finding)),
    el("span.clamped", finding.message),
  );
}

function numbersTable(finding, size) {
  const [subject, period, printed, where] = columnsOf("finding columns");
  const cells = (item) => [
    el("a", { href: factLink(item.fact) }, nameOf(item)),
    item.fact.periodText,
    el("td.figure", highlight(item === finding.culprit ? "culprit" : "hit", item.text)),
    el("td.figure", item.fact.amount),
    placesOf([item]),
  ];
  return listing(
    "numbers",
    [subject, period, printed, columnsOf("fact columns")[2], where],
    finding.evidence,
    cells,
    size,
  );
}

/** `controls` are what a screen has and paper has not. */
function findingView(finding, controls = null) {
  const worked = (text) => text.split(EQUATION).map((part, index) => (index % 2 ? el("span.equation", part) : part));
  const { verdict, note } = decisionOn(finding);
  const position = say("position", finding.index + 1, findings.length);
  return el(
    "article.finding.panel",
    el("header", heading("h2", severityTag(finding), ` ${position} · ${finding.kind}`), controls?.steps),
    el("p.message", worked(finding.message)),
    finding.also.map((text) => el("p.also", say("also"), worked(text))),
    controls ? controls.form : (verdict || note) && el("p.noted", verdictTag(finding), " ", note),
    exhibits(finding.evidence, finding, controls ? 8 : 40),
    el("h3", say("taking part")),
    numbersTable(finding, controls ? 20 : 60),
    modelLegend(finding.evidence),
  );
}

function cropNotes() {
  const { left_out, failed } = data.crops;
  const notes = [left_out > 0 && say("crops left out", left_out), failed > 0 && say("crops failed", failed)];
  return notes.some(Boolean) && el("p.quiet.notice", joined(notes, " "));
}

function absentFindings() {
  const entry = ({ finding, verdict, message, note }) =>
    el("li", verdict && el(`span.tag.${verdict}`, say(verdict)), " ", message || finding, note && el("p.quiet", note));
  const entries = [...given.values()].filter(({ finding }) => finding && !decidables.has(finding)).map(entry);
  const title = say(data.is_all_checked ? "gone" : "unseen");
  return entries.length > 0 && el("section.panel.absent", el("h2", title), el("ul", entries));
}

/** Has `choose`, and `step` to go some findings on from the chosen one. */
function verdictView() {
  const top = el("div.summary", summary());
  const [entries, detail, paper] = [
    findings.map((finding) => findingEntry(finding)),
    el("div.detail"),
    el("div.on-paper"),
  ];
  const list = el(
    "nav.entries",
    { "aria-label": say("findings") },
    el(
      "ol",
      entries.map((entry) => el("li", entry)),
    ),
  );
  const view = el(
    "div.view",
    { id: "verdict" },
    top,
    data.question && ["answer", "summary", "actions"].map(reportSection),
    cropNotes(),
    findings.length > 0 && [el("div.reviewing", list, detail), paper],
    !findings.length &&
      !data.question &&
      facts.length > 0 &&
      el("section.panel", el("h2", say("findings")), el("p", say("no findings"))),
    uncheckedSummary(),
    absentFindings(),
    !findings.length && !data.question && reportSection("unread numbers"),
    !findings.length && data.gaps.length > 0 && el("section.panel.on-screen", el("h2", say("gaps")), gapList()),
  );
  let chosen, form;

  view.step = (by) => {
    const finding = findings[chosen?.index + by];
    if (finding) location.hash = findingLink(finding);
  };
  view.choose = (finding = chosen ?? findings[0]) => {
    if (finding === chosen) return detail;
    entries[chosen?.index]?.removeAttribute("aria-current");
    [chosen, form] = [finding, decisionForm(finding)];
    const entry = entries[finding.index];
    entry.setAttribute("aria-current", "true");
    const step = (key, by) =>
      el(
        "button",
        { type: "button", disabled: findings[finding.index + by] ? null : "", onclick: () => view.step(by) },
        say(key),
      );
    fill(detail, findingView(finding, { form, steps: el("div.steps", step("previous", -1), step("next", 1)) }));
    revealMarks(detail);
    const [own, all] = [entry.getBoundingClientRect(), list.getBoundingClientRect()];
    list.scrollTop += Math.min(0, own.top - all.top) + Math.max(0, own.bottom - all.bottom);
    return detail;
  };
  decisionWatchers.push((changed) => {
    fill(top, summary());
    for (const finding of changed.filter((item) => item.severity)) findingEntry(finding, entries[finding.index]);
    form?.update();
  });
  addEventListener("beforeprint", () => fill(paper, !view.hidden && findings.map((finding) => findingView(finding))));
  addEventListener("afterprint", () => fill(paper));
  return view;
}
