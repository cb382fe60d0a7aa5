// The first view: the verdict, the list of findings, and the one that is chosen.

const EQUATION = /((?:[-−(]?[\d.,]+[%)]? [+−×÷/-] )+[-−(]?[\d.,]+[%)]? = [-−]?[\d.,]*\d%?)/;
const report = document.getElementById("report");

const decidedAs = (verdict) => findings.filter((finding) => decisionOn(finding).verdict === verdict).length;
const standing = (severity) =>
  findings.filter((finding) => finding.severity === severity && decisionOn(finding).verdict !== "dismissed").length;
const severities = () => [say("errors", standing("error")), say("warnings", standing("warning"))].join(say("comma"));

/** Its tone and its words. Only a complete audit that found nothing is green. */
function headline() {
  if (data.stop === "failed") return ["error", say("failed")];
  if (data.answer) return ["", [data.answer.value, data.answer.unit].filter(Boolean).join(" ")];
  if (data.question) return data.answering ? ["", say("answered", data.answering)] : ["warning", say("nothing found")];
  if (isTieOut) return tieOutHeadline();
  if (!facts.length) return ["warning", say("no facts")];
  if (standing("error") || standing("warning")) return [standing("error") ? "error" : "warning", severities()];
  const tone = !data.is_all_checked ? "warning" : data.stop === "goal_met" ? "good" : "";
  if (findings.length) return [tone, say("all dismissed")];
  if (!data.checks.passed) return ["warning", say("unchecked all")];
  if (data.is_all_checked && data.numbers.unread) return ["", say("clean but unread")];
  return [tone, say(data.is_all_checked ? "clean" : "clean in part")];
}

const tile = (name, figure, ...below) => el("div.tile", el("dt", say(name)), el("dd", el("strong", figure), below));

function numbersTile() {
  const tied = [...TIE_OUT_STATUSES.map((status) => [status, tiedAs(status).length]), ["unread", data.numbers.unread]];
  const parts = (isTieOut ? tied : Object.entries(data.numbers)).filter(([status, count]) => status !== "unread" || count);
  const all = sum(parts.map(([, count]) => count));
  const link = (status) => (status === "unread" ? "#report" : `#${isTieOut ? "tie-out" : "facts"}?status=${status}`);
  const key = ([status, count]) =>
    el(`a.status.${status}`, { href: link(status) }, `${digits(count)} ${say(status)}`);
  return tile("numbers", [digits(all), bar(parts, all)], el("span.keys", parts.map(key)));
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
    data.reason,
    data.error && data.error.message !== data.reason && data.error.message,
    data.review && el("strong", say("review")),
    data.gaps.length > 0 && el("a", { href: "#gaps" }, say("open gaps", data.gaps.length)),
  ];
  const reviewing = findings.length
    ? tile(
        "findings",
        data.question ? severities() : say("to review", findings.length - confirmed - dismissed),
        say("decided", confirmed, dismissed),
      )
    : tile("findings", "0");
  const checks = say("checks", data.checks.passed, data.checks.failed);
  return [
    el(
      "div.lead",
      el("p.about", el("bdi", document.title)),
      heading(`h1.${tone}`, words),
      el("p.quiet", joined(remarks, " ")),
    ),
    el("dl.tiles", reviewing, numbersTile(), tile("completeness", data.completeness, checks), costTile()),
  ];
}

/** A copy of the written report from one of its headings to the next. */
function reportSection(key) {
  const parts = [];
  let part = [...report.querySelectorAll("h2")].find((element) => element.textContent === say(key));
  for (; part && !(parts.length && part.tagName === "H2"); part = part.nextElementSibling)
    parts.push(part.cloneNode(true));
  return parts.length > 0 && el("section.written.panel", parts);
}

const severityTag = (finding) => el(`span.tag.${finding.severity}`, say(finding.severity));

function verdictTag(finding) {
  const { verdict } = decisionOn(finding);
  return verdict && el(`span.tag.${verdict}`, say(verdict));
}

function findingEntry(finding, link = el("a", { href: findingLink(finding) })) {
  link.className = `entry ${decisionOn(finding).verdict ?? ""}`;
  const about = el("span.quiet", `${finding.kind} · ${placesOf(finding.evidence)}`);
  return fill(
    link,
    el("span.line", severityTag(finding), about, verdictTag(finding)),
    el("span.clamped", finding.message),
  );
}

function numbersTable(finding, size) {
  const [subject, period, printed, where] = columnsOf("finding columns");
  const cells = (item) => [
    el("a", { href: factLink(item.fact) }, labelOf(item.fact)),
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
  const present = new Set(findings.map((finding) => finding.id));
  const entry = ({ finding, verdict, message, note }) =>
    el("li", el(`span.tag.${verdict}`, say(verdict)), " ", message || finding, note && el("p.quiet", note));
  const entries = [...given.values()].filter((decision) => !present.has(decision.finding)).map(entry);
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
    absentFindings(),
    !findings.length && !data.question && reportSection("unread numbers"),
    !findings.length && data.gaps.length > 0 && el("section.panel.on-screen", el("h2", say("gaps")), gapList()),
  );
  let chosen, form;

  view.step = (by) => {
    const finding = findings[chosen?.index + by];
    if (finding) location.hash = findingLink(finding);
  };
  view.choose = (finding) => {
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
    for (const finding of changed) findingEntry(finding, entries[finding.index]);
    form?.update();
  });
  addEventListener("beforeprint", () => fill(paper, !view.hidden && findings.map((finding) => findingView(finding))));
  addEventListener("afterprint", () => fill(paper));
  return view;
}
