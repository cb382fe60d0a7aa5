// Serves the summarizer's jobs in code with a plain report, until SIGINT or SIGTERM.
import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { Kvm } from "@nats-io/kv";
import { getJson, js, jsm, nc, putBlob } from "./bus.js";

const role = "summarizer";

function summarize({ result, key_facts }) {
  const facts = new Map(result.facts.map((fact) => [fact.id, fact]));
  const required = new Set(result.fields.flatMap((field) => [...field.facts, ...field.disputed]));
  const others = [...facts.keys()].filter((id) => !required.has(id)).slice(0, key_facts);
  const line = (id) => {
    const { subject, period, evidence: [{ quote, source, page, status }] } = facts.get(id);
    const place = page ? `[${source}] p. ${page}` : `[${source}]`;
    return `${[subject, period].filter(Boolean).join(", ")}: "${quote}" (${[place, status].filter(Boolean).join(", ")})`;
  };
  const sections = {
    "Required fields": [...required].map(line),
    Findings: result.findings.map(({ severity, message }) => `${severity}: ${message}`),
    "Other facts": others.map(line),
    Gaps: result.gaps.map((gap) => gap.message),
    Sources: result.sources.map(({ id, name }) => `[${id}] ${name}`),
  };
  const parts = Object.entries(sections)
    .filter(([, lines]) => lines.length)
    .map(([title, lines]) => `## ${title}\n\n${lines.map((text) => `- ${text.replace(/\s+/g, " ")}\n`).join("")}`);
  return { markdown: [`# Plain report\n\n${result.reason}\n`, ...parts].join("\n"), cited: [...required, ...others] };
}

async function outcome(job) {
  try {
    if (job.schema !== 1) return { failure: { code: "internal", message: `Schema ${job.schema} is unknown.`, retry: true } };
    const output = summarize(job.blob ? await getJson(job.task, job.blob) : job.input);
    const bytes = Buffer.from(JSON.stringify(output));
    return bytes.length < nc.info.max_payload / 2 ? { output } : { blob: await putBlob(job.task, bytes) };
  } catch (error) {
    return { failure: { code: "internal", message: String(error), retry: true } };
  }
}

async function serve(message) {
  const sent = message.json();
  const { task, run, job, attempt, reply } = sent;
  const beating = setInterval(() => {
    message.working();
    nc.publish(reply.replace(".results.", ".heartbeats."), JSON.stringify({ task, job }));
  }, 1000);
  try {
    await js.publish(reply, JSON.stringify({ task, run, job, role, attempt, ...(await outcome(sent)) }));
    message.ack();
  } finally {
    clearInterval(beating);
  }
}

await jsm.consumers.add("swarm_jobs", {
  durable_name: `jobs_${role}`,
  filter_subject: `swarm.jobs.${role}`,
  ack_policy: "explicit",
  ack_wait: 6e9, // Nanoseconds.
  max_ack_pending: -1,
});
const jobs = await js.consumers.get("swarm_jobs", `jobs_${role}`);

const members = await new Kvm(js).open("swarm_members");
const member = { kind: "worker", id: randomUUID(), roles: [role], host: hostname(), pid: process.pid };
const announce = (value) => members.put(`worker.${member.id}`, value).catch(console.error);
await announce(JSON.stringify(member));
const announcing = setInterval(announce, 2000, JSON.stringify(member));

let stopping = false;
function stop() {
  stopping = true;
  setTimeout(() => process.exit(1), 10_000).unref(); // With no server, the last pull may never return.
}
process.once("SIGINT", stop).once("SIGTERM", stop);
while (!stopping) {
  // One job at a time: a second would lapse while it waited. A job that is not acknowledged comes again.
  await jobs.next({ expires: 1000 }).then((message) => message && serve(message)).catch(console.error);
}
clearInterval(announcing);
await announce("");
await nc.close();
