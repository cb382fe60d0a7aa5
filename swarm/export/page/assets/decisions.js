// What a reviewer says of each finding, and the numbers that they tick off: first what the page was given, and over
// that the edits made here. A keeper, in storage.js or served.js, saves the edits.

const UNDECIDED = { verdict: null, note: "" };
const given = new Map(); // By the id of a finding or a number.
const edits = new Map(); // The same: {verdict, note, at, severity, saved}. A ticked number's verdict is "ticked".
const decidables = new Map([...findings, ...openNumbers].map((item) => [item.id, item]));
const decisionWatchers = [];
const editWatchers = [];

function give({ decisions, notes, ticks }) {
  given.clear();
  for (const said of [...notes, ...decisions]) given.set(said.finding, { verdict: null, ...said });
  for (const tick of ticks) given.set(tick.number, { ...tick, verdict: "ticked", note: "" });
}
give(data.decided);

const decisionOn = (item) => edits.get(item.id) ?? given.get(item.id) ?? UNDECIDED;
const isTicked = (item) => decisionOn(item).verdict === "ticked";
const isSame = (a = UNDECIDED, b = UNDECIDED) => a.verdict === b.verdict && a.note.trim() === b.note.trim();
const unsaved = () => [...edits.values()].filter((edit) => !edit.saved).length;
const plainNote = (note) => note.trim().replace(/\p{Cs}/gu, "\ufffd");
const announce = (changed) => decisionWatchers.forEach((watcher) => watcher(changed));

function decide(item, change) {
  const before = decisionOn(item);
  const { verdict, note } = { ...before, ...change };
  if (verdict === before.verdict && note === before.note) return;
  edits.set(item.id, { verdict, note, at: new Date().toISOString(), severity: item.severity, saved: false });
  editWatchers.forEach((watcher) => watcher(item, before));
  announce([item]);
}

/** Such as "Ada, 2026-01-31 12:00". Empty if nobody gave a name. */
function signature({ by, at }) {
  const when = Date.parse(at) && new Date(at).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" });
  return by ? joined([el("bdi", by), when], say("comma")) : [];
}

/** Has `update`, for when the decision changes. */
function decisionForm(finding) {
  const button = (key, verdict) =>
    el(`button.${key}`, { type: "button", onclick: () => decide(finding, { verdict }) }, say(key));
  const verdicts = { confirmed: button("confirm", "confirmed"), dismissed: button("dismiss", "dismissed") };
  const oninput = () => decide(finding, { note: note.value });
  const note = el("textarea", { rows: 1, placeholder: say("note"), "aria-label": say("note"), oninput });
  const about = el("p.quiet");
  const controls = [note, Object.values(verdicts), button("clear", null)];
  const form = el("div.deciding", { role: "group", "aria-label": say("decision") }, controls, about);
  form.update = () => {
    const now = decisionOn(finding);
    for (const [verdict, element] of Object.entries(verdicts))
      element.setAttribute("aria-pressed", verdict === now.verdict);
    if (note.value !== now.note && (document.activeElement !== note || note.value.trim() !== now.note))
      note.value = now.note;
    about.hidden = !fill(about, signature(now)).childNodes.length;
  };
  form.update();
  return form;
}
