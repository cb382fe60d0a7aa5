// The keeper of a page that `swarm serve` shows. Each edit is sent with the revision that it was made on, so that the
// server can refuse to put it over a colleague's.

const NAME_AS = "factswarm-reviewer";
const TYPING_MS = 600;
const POLL_MS = 4000;

function serverKeeper() {
  const task = `tasks/${data.task_id}`;
  const [state, notice] = [el("span.quiet", { role: "status" }), el("div.alert", { role: "alert" })];
  const about = { type: "text", maxlength: 100, autocomplete: "name", "aria-label": say("your name") };
  const name = el("input.name", { ...about, placeholder: say("your name"), value: recalled(NAME_AS) });
  const [madeOn, conflicts] = [new Map(), new Set()];
  let [revisions, trouble, timer, turn, told] = [data.served.revisions, null, null, Promise.resolve(), null];

  function take(review) {
    const before = new Map(given);
    give(review.decided);
    revisions = review.revisions;
    const ids = new Set([...before.keys(), ...given.keys()]);
    const changed = [...ids].filter((id) => JSON.stringify(before.get(id)) !== JSON.stringify(given.get(id)));
    return changed.map((id) => decidables.get(id)).filter(Boolean);
  }

  async function send(id, edit) {
    const [item, by] = [decidables.get(id), plainNote(name.value)];
    const said = { verdict: edit.verdict, note: plainNote(edit.note), by, revision: madeOn.get(id) };
    const answer = await (item.severity
      ? request("PUT", `${task}/decisions/${id}`, said)
      : request("PUT", `${task}/ticks/${id}`, { ticked: Boolean(edit.verdict), by }));
    trouble = isDone(answer) || answer.status === 409 ? null : complaint(answer);
    if (trouble) return announce([]);
    const changed = take(answer.body);
    if (answer.status === 409) conflicts.add(id);
    else if (edits.get(id) === edit) edits.delete(id);
    else madeOn.set(id, revisions[id]);
    announce([item, ...changed]);
  }

  async function sendAll() {
    for (const id of name.value.trim() ? [...edits.keys()] : [])
      if (edits.has(id) && !conflicts.has(id)) await send(id, edits.get(id));
  }

  async function refresh() {
    await sendAll();
    const answer = await request("GET", `${task}/decisions`);
    const [changed, was] = [isDone(answer) ? take(answer.body) : [], trouble];
    if (!isDone(answer) || !edits.size) trouble = isDone(answer) ? null : complaint(answer);
    if (changed.length || trouble !== was) announce(changed);
  }

  // One request at a time, or an old answer could arrive after a new one.
  const inTurn = (work) => (turn = turn.then(work));

  function conflict(id) {
    const [finding, theirs] = [decidables.get(id), given.get(id) ?? UNDECIDED];
    function settle(isMine) {
      conflicts.delete(id);
      if (isMine) madeOn.set(id, revisions[id]);
      else edits.delete(id);
      announce([finding]);
      inTurn(sendAll);
    }
    const button = (key, isMine) => el("button", { type: "button", onclick: () => settle(isMine) }, say(key));
    const link = el("a", { href: findingLink(finding) }, say("position", finding.index + 1, findings.length));
    const what = [theirs.verdict ? say(theirs.verdict) : say("undecided"), theirs.note, signature(theirs)];
    const said = joined(what.filter((part) => part.length), " · ");
    return el("p", joined([link, say("conflict"), said, button("keep mine", true), button("use theirs", false)], " "));
  }

  function update() {
    const isNameless = edits.size > 0 && !name.value.trim();
    fill(state, edits.size ? say("unsaved", edits.size) : !trouble && given.size > 0 && say("saved there"));
    name.ariaInvalid = isNameless;
    const now = JSON.stringify([isNameless, trouble, [...conflicts].map((id) => [id, revisions[id]])]);
    if (now === told) return;
    told = now;
    fill(notice, isNameless && el("p", say("name first")), trouble && el("p", trouble), [...conflicts].map(conflict));
    notice.hidden = !notice.children.length;
  }

  name.onchange = () => {
    remember(NAME_AS, name.value.trim());
    update();
    inTurn(sendAll);
  };
  editWatchers.push((item, before) => {
    if (before.saved === undefined) madeOn.set(item.id, revisions[item.id] ?? 0);
    clearTimeout(timer);
    timer = setTimeout(inTurn, before.verdict === decisionOn(item).verdict ? TYPING_MS : 0, sendAll);
  });
  decisionWatchers.push(update);
  addEventListener("beforeunload", (event) => void (edits.size > 0 && event.preventDefault()));
  update();
  poll(() => inTurn(() => (document.activeElement === name ? null : refresh())), () => POLL_MS);

  const links = el("span.links");
  const file = (path) => el("a", { href: linkTo(`${task}/files/${path.split("/").map(encodeURIComponent).join("/")}`) }, el("bdi", path));
  const downloads = el("details.downloads", el("summary", say("downloads")), el("div"));
  downloads.ontoggle = async () => {
    if (!downloads.open) return;
    fill(downloads.lastChild, el("span.quiet", say("preparing")));
    const answer = await inTurn(sendAll).then(() => request("GET", `${task}/files`));
    const remarks = () => answer.body.annotated.filter((copy) => copy.message);
    const remark = ({ source, message }) => el("span.quiet", el("bdi", sources.get(source).name), " · ", message);
    fill(downloads.lastChild, isDone(answer) ? [answer.body.files.map(file), remarks().map(remark)] : complaint(answer));
  };
  hideToken().then(() => fill(links, el("a", { href: linkTo("") }, say("tasks"))));
  return { control: el("div.saving", state, name, downloads, links), notice };
}
