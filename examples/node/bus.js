// The connection and the blobs, as docs/protocol.md describes them.
import { createHash } from "node:crypto";
import { jetstream, jetstreamManager } from "@nats-io/jetstream";
import { Objm } from "@nats-io/obj";
import { connect } from "@nats-io/transport-node";

export const nc = await connect({ servers: process.env.NATS_URL ?? "nats://127.0.0.1:4222", maxReconnectAttempts: -1 });
export const js = jetstream(nc);
export const jsm = await jetstreamManager(nc);
const blobs = await new Objm(js).open("swarm_blobs");

export async function putBlob(task, bytes) {
  const reference = createHash("sha256").update(bytes).digest("hex");
  await blobs.putBlob({ name: `${task}/${reference}` }, bytes);
  return reference;
}

export async function getJson(task, reference) {
  const bytes = await blobs.getBlob(`${task}/${reference}`);
  if (!bytes) throw new Error(`task ${task} has no blob ${reference}`);
  return JSON.parse(new TextDecoder().decode(bytes));
}
