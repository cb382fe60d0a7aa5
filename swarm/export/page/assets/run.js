// What is missing, where the facts came from, and what the run took.

const MAX_ARGUMENTS = 300; // Characters.

function gapList() {
  const list = el("ul.gaps");
  return [
    list,
    paged(list, data.gaps, ([message, cause]) => el("li", message, cause && [" ", el("code", cause)]), 200),
  ];
}

function gapsView() {
  const cells = ([source, page, text, subject, why]) => [
    `[${source}]${page ? ` ${say("page", page)}` : ""}`,
    el("bdi", text),
    subject,
    why,
  ];
  const isOpen = !data.question && !isTieOut && openNumbers.length > 0;
  const pending = () => listing("pending", columnsOf("pending columns"), data.pending, cells);
  return el(
    "div.view",
    { id: "gaps" },
    heading("h1", say("gaps")),
    el("section.panel", data.gaps.length ? gapList() : !isOpen && el("p", say("none")), isOpen && el("p", say("unchecked gap", openNumbers.length), " ", stepLink())),
    data.pending.length > 0 &&
      el("section.panel", el("h2", say("pending")), el("p.quiet", say("about pending")), pending()),
  );
}

/** Only a page that research found is a link. A URL that the user gave has lost its query, and would lead astray. */
function sourceAbout(source) {
  const isLink = source.kind !== "given" && /^https?:\/\//i.test(source.url);
  const names = [...new Set([source.title, source.location ?? source.name, source.url])].filter(Boolean);
  const named = (name) =>
    isLink && name === source.url ? el("a", { href: name, rel: "noreferrer", target: "_blank" }, name) : name;
  const kind = data.words[`${source.against ? "against" : source.kind} source`];
  return [
    names.map((name, index) => el(index ? "div.quiet" : "div", el("bdi", named(name)))),
    kind && el("div.quiet", kind),
    source.error && el("div", el("span.tag.warning", say("not read")), " ", source.error),
  ];
}

function sourceList(shown) {
  const counts = grouped(
    facts.flatMap((fact) => [...new Set(fact.evidence.map((item) => item.source))]),
    (id) => id,
  );
  const cells = (source) => [
    source.id,
    el("td", sourceAbout(source)),
    el("td.figure", el("a", { href: `#facts?source=${source.id}` }, digits(counts.get(source.id)?.length ?? 0))),
    el("td.figure", source.accessed.slice(0, 10)),
  ];
  return shown.length ? listing("sources", columnsOf("source columns"), shown, cells) : el("p", say("none"));
}

/** Each row is [name, [class, amount] pairs, its total in words, a remark]. */
function chart(key, rows, empty, ...below) {
  const total = (parts) => sum(parts.map(([, amount]) => amount));
  const most = Math.max(...rows.map(([, parts]) => total(parts)));
  const row = ([name, parts, text, remark]) =>
    el(
      "tr",
      el("th", { scope: "row" }, name),
      el("td.bars", bar(parts, most), remark && el("small", remark)),
      el("td.figure", text),
    );
  const body = rows.length ? [el("table", el("tbody", rows.map(row))), below] : el("p.quiet", say(empty));
  return el("section.panel.chart", el("h2", say(key)), body);
}

function charts() {
  const rounds = data.new_facts.map((count, index) => [say("round", index + 1), [["input", count]], digits(count)]);
  const kinds = ["input", "output", "unconfirmed"];
  const tokens = [...grouped(data.usage.by_role, (use) => use.role)].map(([role, uses]) => {
    const parts = kinds.map((kind) => [kind, sum(uses.map((use) => use[`${kind}_tokens`]))]);
    const remark = parts.filter(([, count]) => count).map(([kind, count]) => `${digits(count)} ${say(kind)}`);
    return [term(role), parts, digits(sum(parts.map(([, count]) => count))), remark.join(say("comma"))];
  });
  const times = Object.entries(data.times).map(([role, time]) => [
    term(role),
    [["input", time.run_seconds]],
    say("seconds", time.run_seconds),
    say("queued", time.attempts, time.queue_seconds),
  ]);
  return el(
    "div.charts",
    chart("new facts", rounds, "unrecorded"),
    chart(
      "role tokens",
      tokens,
      "no model",
      el(
        "p.keys",
        kinds.map((kind) => el(`span.status.${kind}`, say(kind))),
      ),
    ),
    chart("role time", times, "unrecorded", el("p.quiet", say("about time"))),
  );
}

function actionList() {
  function cells(action) {
    const text = [...JSON.stringify(action.arguments)];
    const shown = el("code", text.slice(0, MAX_ARGUMENTS).join(""), text.length > MAX_ARGUMENTS && "…");
    const gave = action.source && el("a", { href: `#source/${action.source}` }, `[${action.source}]`);
    return [
      action.tool,
      shown,
      el("td", joined([term(action.status), action.error && `(${action.error})`, gave], " ")),
      action.by,
    ];
  }
  return listing("actions", columnsOf("action columns"), data.actions, cells);
}

const runView = () =>
  el(
    "div.view",
    { id: "run" },
    heading("h1", say("run")),
    el("p.quiet", `${data.task_id} · ${term(data.stop)} · ${data.reason}`),
    charts(),
    el("section.panel", el("h2", say("sources")), sourceList(data.sources)),
    data.actions.length > 0 && el("section.panel", el("h2", say("actions")), actionList()),
  );
