// Submits a task, waits for it, and prints {result, report} as JSON.
import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { parseArgs } from "node:util";
import { getJson, js, nc, putBlob } from "./bus.js";

const many = { type: "string", multiple: true, default: [] };
const { values, positionals } = parseArgs({ options: { text: many, field: many }, allowPositionals: true });

const id = randomUUID();
const sources = values.text.map((text, n) => ({ name: `text-${n + 1}.md`, text }));
for (const path of positionals) sources.push({ name: basename(path), blob: await putBlob(id, await readFile(path)) });

await js.publish(`swarm.tasks.${id}`, JSON.stringify({ sources, fields: values.field }));
// Read from the stream, so that a result sent during a reconnection is not missed.
const answers = await js.consumers.get("swarm_done", { filter_subjects: `swarm.done.${id}` });
let message;
while (!message) message = await answers.next();
const done = message.json();

if (done.error) {
  console.error(`${done.error.code}: ${done.error.message}`);
  process.exitCode = 1;
} else {
  const { report } = await getJson(id, done.files);
  console.log(JSON.stringify({ result: await getJson(id, done.blob), report }));
}
await nc.close();
