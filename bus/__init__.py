"""Ports for queues, logs, blobs and keys, with an embedded and a NATS back end."""
