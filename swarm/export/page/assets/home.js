// The first page of `swarm serve`: a form for a new task, and the list of tasks.

const BUSY_MS = 700;
const IDLE_MS = 5000;
const megabytes = Math.floor(data.max_bytes / 1e6);
const alert = el("p.alert", { role: "alert", hidden: "" });
const complain = (text) => void (fill(alert, text).hidden = !text);
const awaited = new Set(); // Tasks that were started here. The review of one opens when it ends.

/** Has `files`, `add` and `clear`. */
function dropZone(name, words, hint) {
  const input = el("input", { type: "file", name, multiple: "", accept: data.suffixes.join() });
  const list = el("ul.chosen");
  const target = el("label.drop", input, el("strong", words), hint && el("span.quiet", hint));
  const zone = Object.assign(el("div", target, list), { files: [] });

  function show(files) {
    zone.files = files;
    const remove = (file) =>
      el("button", { type: "button", "aria-label": say("remove", file.name), onclick: () => show(files.filter((other) => other !== file)) }, "×");
    fill(list, files.map((file) => el("li", el("bdi", file.name), remove(file))));
  }

  zone.add = (files) => show([...new Map([...zone.files, ...files].map((file) => [file.name, file])).values()]);
  zone.clear = () => show([]);
  input.onchange = () => {
    zone.add(input.files);
    input.value = "";
  };
  target.ondrop = (event) => {
    event.preventDefault();
    event.stopPropagation();
    zone.add(event.dataTransfer.files);
  };
  return zone;
}

function taskForm() {
  const files = dropZone("files", say("drop"), say("about drop", data.suffixes.join(" "), megabytes));
  const against = dropZone("against", say("drop against"));
  const question = el("input", { type: "text", name: "question" });
  const fields = el("textarea", { name: "fields", rows: 2, placeholder: say("fields hint") });
  const labelled = (key, control) => el("label.field", el("span", say(key)), control);
  const options = el("details", el("summary", say("options")), against, labelled("question", question), labelled("fields", fields));
  const button = el("button.primary", { type: "submit" }, say("start"));

  async function onsubmit(event) {
    event.preventDefault();
    const size = sum([...files.files, ...against.files].map((file) => file.size));
    if (!files.files.length) return complain(say("no files"));
    if (size > data.max_bytes) return complain(say("too large", megabytes));
    const content = new FormData(form);
    for (const [name, zone] of Object.entries({ files, against })) {
      content.delete(name);
      for (const file of zone.files) content.append(name, file);
    }
    fill(button, say("sending")).disabled = true;
    const answer = await request("POST", "tasks", content);
    fill(button, say("start")).disabled = false;
    complain(!isDone(answer) && complaint(answer));
    if (!isDone(answer)) return;
    awaited.add(answer.body.id);
    for (const zone of [files, against]) zone.clear();
    form.reset();
    refresh();
  }

  const form = el("form.panel", { onsubmit }, el("h1", say("new task")), files, options, button);
  form.isInUse = () => files.files.length > 0 || button.disabled;
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault(); // Or the browser would open the file in place of this page.
    files.add(event.dataTransfer.files);
  });
  return form;
}

function taskCells(task) {
  const first = task.sources > 1 ? say("and more", task.sources - 1, task.first_source) : task.first_source;
  const [name, isOver] = [task.question ?? first ?? task.task_id, task.state === "finished"];
  const act = (key, method, path) => {
    async function onclick() {
      if (method === "DELETE" && !confirm(say("sure to delete", name))) return;
      awaited.delete(task.task_id);
      const answer = await request(method, `tasks/${task.task_id}${path}`);
      complain(!isDone(answer) && complaint(answer));
      refresh();
    }
    return el(`button.${key}`, { type: "button", onclick }, say(key));
  };
  const progress = task.units ? say("progress", task.units_done, task.units) : say("reading");
  const { error = 0, warning = 0 } = task.dismissed;
  const standing = [say("errors", task.errors - error), say("warnings", task.findings - task.errors - warning)];
  const found = task.errors === null ? task.findings - error - warning : standing.join(say("comma"));
  return [
    el("td", el(isOver ? "a" : "span", { href: isOver ? reviewLink(task) : null }, el("bdi", name)), el("div.quiet", task.task_id)),
    task.created && new Date(task.created).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" }),
    task.state === "running"
      ? el("td", el("progress", { max: task.units || null, value: task.units ? task.units_done : null }), el("div.quiet", task.waits_for ?? progress))
      : el("td", ["goal_met", "stalled"].includes(task.stop) ? say("finished") : term(task.stop ?? task.state), el("div.quiet", task.waits_for)),
    task.numbers > 0 && percentOf(task.numbers_checked, task.numbers),
    isOver && task.stop !== "failed" && found,
    isOver ? act("delete", "DELETE", "") : act("cancel", "POST", "/cancel"),
  ];
}

const reviewLink = (task) => linkTo(`tasks/${task.task_id}/review`);
const search = el("input", { type: "search", name: "q", placeholder: say("find tasks"), "aria-label": say("search") });
const [form, results] = [taskForm(), el("div")];
const more = el("button.more", { type: "button", hidden: "" });
let [shown, asked, limit, isBusy, isLost] = [null, 0, 50, false, false];

async function refresh() {
  const turn = ++asked;
  const answer = await request("GET", `tasks?${new URLSearchParams({ q: search.value, limit })}`);
  if (turn !== asked) return;
  if (isLost || !isDone(answer)) complain((isLost = !isDone(answer)) && complaint(answer));
  if (isLost) return;
  const { tasks, total } = answer.body;
  isBusy = tasks.some((task) => task.state !== "finished");
  for (const task of tasks.filter(({ state, task_id }) => state === "finished" && awaited.delete(task_id)))
    if (!awaited.size && !form.isInUse()) location.assign(reviewLink(task));
  if (shown === (shown = JSON.stringify(answer.body))) return;
  fill(results, tasks.length ? listing("tasks", columnsOf("task columns"), tasks, taskCells, limit) : el("p.quiet", say("no tasks")));
  fill(more, say("more", total - tasks.length)).hidden = total === tasks.length;
}

search.oninput = refresh;
more.onclick = () => refresh((limit += 100));
fill(document.getElementById("top"), el("strong.brand", "factswarm"));
fill(document.getElementById("main"), el("div.view.home", alert, form, el("section.panel", el("h2", say("tasks")), search, results, more)));
await hideToken();
let due = 0;
poll(
  () => (isBusy || Date.now() > due) && refresh((due = Date.now() + IDLE_MS)),
  () => BUSY_MS,
);
