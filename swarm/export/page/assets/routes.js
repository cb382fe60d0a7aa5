// The link's hash says what is shown, so that every view can be bookmarked and Back works.

const main = document.getElementById("main");
const keeper = data.served ? serverKeeper() : browserKeeper();
updateReport?.(findings);

const tabs = {
  verdict: null,
  ...(isTieOut && { "tie-out": tieOut.length }),
  ...(hasDocuments && { document: null }),
  report: null,
  facts: facts.length,
  gaps: data.gaps.length || null,
  run: null,
};
const tab = ([name, count]) =>
  el("a", { href: `#${name}` }, say(name), count !== null && [" ", el("span.count", digits(count))]);
const nav = el("nav", { "aria-label": say("views") }, Object.entries(tabs).map(tab));
const skip = el("button.skip", { type: "button", onclick: () => main.focus() }, say("skip"));
fill(document.getElementById("top"), skip, nav, keeper.control, keeper.notice);

const views = {
  verdict: verdictView(),
  ...(isTieOut && { "tie-out": tieOutView() }),
  ...(hasDocuments && { document: documentView() }),
  report,
  facts: factsView(),
  gaps: gapsView(),
  run: runView(),
  detail: el("div.view"),
};
main.append(...Object.values(views));

const left = new Map(); // For each hash: where the window stood, and the link by which the reader left.
const findingOf = (id) => findings.find((finding) => finding.id === id || finding.id.slice(0, 8) === id);

// For each kind of link, a finding or the content of a view of its own.
const TARGETS = {
  finding: findingOf,
  fact(id) {
    const fact = facts.find((fact) => fact.id === id);
    return fact && evidenceView(fact.evidence);
  },
  cite(number) {
    const { finding, places = [] } = data.citations[number] ?? {};
    const evidence = places.flatMap(evidenceAt);
    return finding ? findingOf(finding) : evidence.length > 0 && evidenceView(evidence);
  },
  source: (id) => sources.has(id) && [heading("h1", say("source")), el("section.panel", sourceList([sources.get(id)]))],
};

/** Shows what the hash names, and returns the part to look at. */
function show() {
  const [path, query] = location.hash.slice(1).split("?");
  const [kind, id, offset] = (path || "verdict").split("/");
  const target = Object.hasOwn(TARGETS, kind) && TARGETS[kind](id);
  const name = Object.hasOwn(tabs, kind) ? kind : target?.severity ? "verdict" : "detail";
  for (const view of Object.values(views)) view.hidden = view !== views[name];
  for (const link of nav.children) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  views[name].show?.(new URLSearchParams(query));
  if (name === "detail") {
    const back = left.size > 0 && el("button.back", { type: "button", onclick: () => history.back() }, say("back"));
    revealMarks(fill(views.detail, back, target || heading("h1", say("not here"))));
  }
  const chosen = name === "verdict" && findings.length > 0 && views.verdict.choose(target || undefined);
  const number = name === "document" && id && views.document.choose(id, offset);
  return number || (target && chosen ? chosen : views[name]);
}

/** Its top, and as much more as it takes to show the wrong number. */
function scrollToFinding(part) {
  const mark = [".box.culprit", "mark.culprit", ".box", "mark"].map((name) => part.querySelector(`.exhibit ${name}`)).find(Boolean);
  const { top } = part.getBoundingClientRect();
  const below = () => (mark?.getBoundingClientRect().bottom ?? 0) + 48 - innerHeight;
  if (top < 0 || top > innerHeight / 2 || below() > 0) part.scrollIntoView();
  if (below() > 0 && below() < innerHeight / 3) scrollBy(0, below());
}

function route(event) {
  const part = show();
  const before = history.state && left.get(location.hash);
  history.replaceState(true, "");
  const isFinding = !part.matches(".view");
  if (part.closest("#document") && isFinding) return part.scrollIntoView({ block: "center", inline: "center" });
  if (before) scrollTo(0, before.y);
  else if (isFinding) scrollToFinding(part);
  else scrollTo(0, 0);
  const focus = before?.link?.isConnected ? before.link : part.querySelector("[tabindex]");
  if (event || isFinding) focus?.focus({ preventScroll: true });
}

history.scrollRestoration = "manual";
addEventListener("hashchange", route);
addEventListener("click", ({ target }) => {
  const link = target.closest('a[href^="#"]');
  if (link?.hash === location.hash) {
    left.delete(link.hash);
    route(true);
  } else if (link) left.set(location.hash, { link, y: scrollY });
});
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea, select")) return;
  if (event.key === "/") {
    event.preventDefault();
    if (views.facts.hidden) history.pushState(null, "", "#facts");
    route();
    views.facts.querySelector("input").focus();
  }
  const view = Object.values(views).find((view) => !view.hidden);
  if (event.key === "j" || event.key === "k") view.step?.(event.key === "j" ? 1 : -1);
  if (event.key === "x") view.tick?.();
});
route();
