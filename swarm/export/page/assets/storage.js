// The keeper of a page that is a file. Edits stay in the browser's storage until they are downloaded.
// An edit gives way only to a decisions file that has seen it or says something later.

const STORED_AS = `factswarm-decisions-1/${data.task_id}/${data.sources[0]?.accessed}`;
const PLACED_AS = `factswarm-decisions-1/${location.pathname}`; // A later task's page in this place takes them up.
const SAVED_AS = "factswarm-decisions-1/saved"; // And a page anywhere that was given an earlier file.
const MAX_FOREIGN = 5000; // Edits of other reports that one key keeps.

/** Gives the control for the top of the page, and a notice for below it. */
function browserKeeper() {
  const page = `${STORED_AS}/${data.decided.saved_at}`;
  const stored = (key) => {
    const pairs = recalled(key)?.[1];
    return Array.isArray(pairs) ? pairs.filter((pair) => typeof pair?.[1]?.note === "string") : [];
  };
  const isLater = (a, b) => Date.parse(a) > Date.parse(b);
  const [state, notice] = [el("span.quiet", { role: "status" }), el("p.alert", { role: "alert" })];
  const button = el("button", { type: "button", onclick: download }, say("save"));
  let isStored = true;

  function holds(id, edit) {
    if (edit.page === page) return true;
    if (edit.severity !== decidables.get(id).severity || isSame(edit, given.get(id))) return false;
    const isSeen = edit.saved && data.decided.saved_at && !isLater(edit.savedAt ?? edit.at, data.decided.saved_at);
    return !isSeen && !isLater(given.get(id)?.at, edit.at);
  }

  function load() {
    const keys = [data.decided.saved_at && SAVED_AS, PLACED_AS, STORED_AS].filter(Boolean);
    const latest = new Map();
    for (const [id, edit] of keys.flatMap(stored))
      if (decidables.has(id) && !isLater(latest.get(id)?.at, edit.at)) latest.set(id, edit);
    edits.clear();
    for (const [id, edit] of latest) if (holds(id, edit)) edits.set(id, edit);
  }

  function store(key, own = [...edits]) {
    const replaced = key === SAVED_AS ? new Map(own) : decidables;
    const foreign = stored(key).filter(([id]) => !replaced.has(id));
    return remember(key, [page, [...foreign.slice(-MAX_FOREIGN), ...own]]);
  }

  function keep(changed) {
    for (const edit of changed) edit.page = page;
    isStored = [STORED_AS, PLACED_AS].every((key) => store(key));
  }

  /** What was said of findings that this draft lacks is kept, since the next may have them again. */
  function download() {
    const [all, saved_at] = [new Map(given), new Date().toISOString()];
    for (const [id, { verdict, note, at: exactly }] of edits) {
      const { message, severity, twin_id, id_version, text } = decidables.get(id);
      const at = exactly.replace(/\.\d+/, "");
      const said = { finding: id, verdict, note: plainNote(note), message, at, severity, twin_id, id_version };
      all.set(id, severity ? said : { number: id, text, at, verdict });
    }
    const listed = (test) => [...all.values()].filter(test);
    const content = {
      schema: data.decided.schema,
      saved_at,
      decisions: listed((said) => said.finding && said.verdict),
      notes: listed((said) => said.finding && !said.verdict && said.note).map(({ verdict, ...rest }) => rest),
      ticks: listed((said) => said.number && said.verdict).map(({ verdict, note, ...rest }) => rest),
    };
    const href = URL.createObjectURL(new Blob([`${JSON.stringify(content, null, 1)}\n`], { type: "application/json" }));
    el("a", { href, download: "decisions.json" }).click();
    for (const edit of edits.values()) Object.assign(edit, { saved: true, savedAt: saved_at });
    keep(edits.values());
    store(SAVED_AS);
    announce([]);
  }

  function update() {
    const newer = [...edits.values()].filter((edit) => edit.saved && edit.page !== page).length;
    fill(state, unsaved() ? say("unsaved", unsaved()) : edits.size > newer && say("saved"));
    button.classList.toggle("primary", unsaved() + newer > 0);
    notice.hidden = !newer;
    fill(notice, newer > 0 && say("newer here", newer));
  }

  load();
  update();
  editWatchers.push((item) => keep([edits.get(item.id)]));
  decisionWatchers.push(update);
  addEventListener("beforeunload", (event) => void (!isStored && unsaved() && event.preventDefault()));
  addEventListener("storage", (event) => {
    if (event.key !== STORED_AS) return;
    load(); // Another tab has this report open.
    announce([...decidables.values()]);
  });
  return { control: decidables.size > 0 && el("div.saving", state, button), notice };
}
