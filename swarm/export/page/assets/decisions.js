// A reviewer's decisions: those that the page was given, and over them the edits made here.
// Edits stay in the browser's storage. If the page is written again with other decisions, those take the place of
// the edits that were saved, and of those that are older. A new task's page in the same place takes up the unsaved ones.

const given = new Map(data.decided.decisions.map((decision) => [decision.finding, decision]));
const STORED_AS = `factswarm-decisions-1/${data.task_id}/${data.sources[0]?.accessed}`;
const PLACED_AS = `factswarm-decisions-1/${location.pathname}`;
const GIVEN_AS = [STORED_AS, ...[...given.values()].map(({ finding, verdict, at }) => [finding, verdict, at])].join();
const decisionWatchers = [];
let edits = storedEdits(); // By finding: {verdict, note, at, severity, saved}. A cleared one has no verdict.
let isStored = true;

function storedEdits() {
  try {
    const kept = localStorage.getItem(STORED_AS) ?? localStorage.getItem(PLACED_AS);
    const [over, stored] = JSON.parse(kept) ?? [GIVEN_AS, []];
    const severity = new Map(findings.map((finding) => [finding.id, finding.severity]));
    const isReplaced = ([id, edit]) =>
      edit.saved || edit.severity !== severity.get(id) || Date.parse(given.get(id)?.at) > Date.parse(edit.at);
    return new Map(stored.filter((pair) => over === GIVEN_AS || !isReplaced(pair)));
  } catch {
    return new Map();
  }
}

function storeEdits(changed) {
  try {
    for (const key of [STORED_AS, PLACED_AS]) localStorage.setItem(key, JSON.stringify([GIVEN_AS, [...edits]]));
    isStored = true;
  } catch {
    isStored = false; // Storage is off or full, so leaving the page asks first.
  }
  for (const watcher of decisionWatchers) watcher(changed);
}

const decisionOn = (finding) => edits.get(finding.id) ?? given.get(finding.id) ?? { verdict: null, note: "" };
const unsaved = () => [...edits.values()].filter((edit) => !edit.saved).length;

function decide(finding, change) {
  const before = decisionOn(finding);
  const { verdict, note } = { ...before, ...change };
  if (verdict === before.verdict && note === before.note) return;
  const at = new Date().toISOString().replace(/\.\d+/, "");
  edits.set(finding.id, { verdict, note, at, severity: finding.severity, saved: false });
  storeEdits([finding]);
}

/** The decisions on findings that this draft lacks are kept, since the next may have them again. */
function saveDecisions() {
  const all = new Map(given);
  for (const { id, message, severity, twin_id, id_version } of findings.filter((finding) => edits.has(finding.id))) {
    const { verdict, note, at } = edits.get(id);
    const plain = note.trim().replace(/\p{Cs}/gu, "\ufffd");
    if (verdict) all.set(id, { finding: id, verdict, note: plain, message, at, severity, twin_id, id_version });
    else all.delete(id);
  }
  const text = `${JSON.stringify({ ...data.decided, decisions: [...all.values()] }, null, 1)}\n`;
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  el("a", { href, download: "decisions.json" }).click();
  for (const edit of edits.values()) edit.saved = true;
  storeEdits([]);
}

function saveControl() {
  const state = el("span.quiet", { role: "status" });
  const button = el("button", { type: "button", onclick: saveDecisions }, say("save"));
  function update() {
    const alone = [...edits.values()].filter((edit) => edit.note && !edit.verdict).length;
    const saved = alone ? say("notes left", alone) : say("saved");
    fill(state, unsaved() ? say("unsaved", unsaved()) : edits.size > 0 && saved);
    button.classList.toggle("primary", unsaved() > 0);
  }
  decisionWatchers.push(update);
  update();
  return el("div.saving", state, button);
}

/** Has `update`, for when the decision changes. */
function decisionForm(finding) {
  const button = (key, change) =>
    el(`button.${key}`, { type: "button", onclick: () => decide(finding, change) }, say(key));
  const verdicts = {
    confirmed: button("confirm", { verdict: "confirmed" }),
    dismissed: button("dismiss", { verdict: "dismissed" }),
  };
  const oninput = () => decide(finding, { note: note.value });
  const note = el("textarea", { rows: 1, placeholder: say("note"), "aria-label": say("note"), oninput });
  const hint = el("p.quiet", say("note alone"));
  const clear = button("clear", { verdict: null, note: "" });
  const form = el(
    "div.deciding",
    { role: "group", "aria-label": say("decision") },
    note,
    Object.values(verdicts),
    clear,
    hint,
  );
  form.update = () => {
    const now = decisionOn(finding);
    for (const [verdict, element] of Object.entries(verdicts))
      element.setAttribute("aria-pressed", verdict === now.verdict);
    if (note.value !== now.note) note.value = now.note;
    hint.hidden = Boolean(now.verdict || !now.note);
  };
  form.update();
  return form;
}

addEventListener("beforeunload", (event) => void (!isStored && unsaved() && event.preventDefault()));
addEventListener("storage", (event) => {
  if (event.key !== STORED_AS) return;
  edits = storedEdits(); // Another tab has this report open.
  for (const watcher of decisionWatchers) watcher(findings);
});
