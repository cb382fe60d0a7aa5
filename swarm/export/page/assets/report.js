// The written report, kept in step with the decisions.

const report = document.getElementById("report");

const decidedAs = (verdict) => findings.filter((finding) => decisionOn(finding).verdict === verdict).length;
const standing = (severity) =>
  findings.filter((finding) => finding.severity === severity && decisionOn(finding).verdict !== "dismissed").length;
const severities = () => [say("errors", standing("error")), say("warnings", standing("warning"))].join(say("comma"));

function verdictTag(finding) {
  const { verdict } = decisionOn(finding);
  return verdict && el(`span.tag.${verdict}`, say(verdict));
}

/** The elements from one of its headings to the next. */
function reportParts(key) {
  const parts = [];
  let part = [...report.querySelectorAll("h2")].findLast((element) => element.textContent === say(key));
  for (; part && !(parts.length && part.tagName === "H2"); part = part.nextElementSibling) parts.push(part);
  return parts;
}

function reportSection(key) {
  const parts = reportParts(key).map((part) => part.cloneNode(true));
  return parts.length > 0 && el("section.written.panel", parts);
}

function followDecisions() {
  const opening = [...report.querySelectorAll(":scope > p:not(h2 ~ p) > strong")];
  const count = opening.find((element) => element.textContent.startsWith(data.report_counts));
  const rest = count?.textContent.slice(data.report_counts.length);
  const headings = [...report.querySelectorAll("h3 > a.cite")].map((link) => [
    findings.find((finding) => finding.id === data.citations[link.hash.split("/")[1]]?.finding),
    link.parentElement,
  ]);
  if (!count) return;
  // What the report says of the decisions is as old as the page.
  if (decidedAs("confirmed") + decidedAs("dismissed") > 0) count.closest("p").nextElementSibling?.remove();
  for (const part of reportParts("decisions heading")) part.remove();
  const notice = el("p");
  count.closest("p").after(notice);
  const remarks = new Map(headings.filter(([finding]) => finding).map(([finding, title]) => [finding, title.insertAdjacentElement("afterend", el("p.noted"))]));

  function update(changed) {
    fill(count, severities(), rest);
    const [confirmed, dismissed] = [decidedAs("confirmed"), decidedAs("dismissed")];
    notice.hidden = !(confirmed + dismissed);
    fill(notice, say("findings"), say("colon"), say("decided", confirmed, dismissed), say("full stop"));
    for (const finding of changed.filter((item) => remarks.has(item))) {
      const remark = fill(remarks.get(finding), joined([verdictTag(finding), decisionOn(finding).note], " "));
      remark.hidden = !remark.childNodes.length;
      remark.previousElementSibling.classList.toggle("struck", decisionOn(finding).verdict === "dismissed");
    }
  }
  decisionWatchers.push(update);
  return update;
}

for (const table of report.querySelectorAll("table")) {
  const [scroller, columns] = [el("div.scrolls"), [...table.querySelectorAll("th")].map((cell) => cell.textContent)];
  if (table.querySelector("td:not(:first-child) .cite")) for (const row of table.tBodies[0].rows) stacking(row, columns);
  table.replaceWith(scroller);
  scroller.append(table);
}
if (!report.children.length) fill(report, el("h1", say("no report")));
report.querySelector("h1")?.setAttribute("tabindex", -1);
// Before any edit is loaded, so that what the report says is known.
const updateReport = followDecisions();
