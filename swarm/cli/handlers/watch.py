"""`swarm run --watch`: audits again whenever a source is saved, and says what changed."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

import anyio
import typer

from swarm.cli.display import Progress, change_lines, note, say, say_json, summary
from swarm.cli.handlers.audit import OutputOptions, RunRequest, TaskOrder
from swarm.cli.options import Exit
from swarm.client import Client, records_of
from swarm.errors import UsageError
from swarm.export.baseline import read_baseline
from swarm.runtime.out_folder import default_out
from swarm.state.result import Result

POLL_SECONDS = 0.2
PATIENT_POLLS = 5  # A file is missing for a moment while it is saved.
Stamps = dict[str, tuple[int, int, int]]


class _Watcher:
    def __init__(self, client: Client, request: RunRequest, delivery: OutputOptions) -> None:
        self._client, self._request, self._delivery = client, request, delivery
        self._folder = delivery.out
        self._last: Result | None = None  # The last audit that did not fail.

    async def serve(self, order: TaskOrder) -> None:
        async with self._client:
            stamps = _stamps(order)
            await self._audit(order)
            note("Watching for changes. Ctrl-C ends it.")
            while True:
                order, stamps = await self._saved(stamps)
                try:
                    await self._audit(order)
                except UsageError as error:
                    note(f"swarm: {error}")

    async def _saved(self, audited: Stamps) -> tuple[TaskOrder, Stamps]:
        """Waits until the files have changed and then stand still, since an editor saves in several steps."""
        before, troubled = audited, 0
        while True:
            await anyio.sleep(POLL_SECONDS)
            try:
                (order,) = self._request.tasks(self._delivery.baseline)
                now = _stamps(order)
            except (UsageError, OSError) as error:
                if (troubled := troubled + 1) == PATIENT_POLLS:
                    why = f"Cannot read {error.filename}: {error.strerror}." if isinstance(error, OSError) else error
                    note(f"swarm: {why} Still watching.")
                continue
            if troubled >= PATIENT_POLLS:
                note("The sources can be read again.")
            if now == before != audited:
                return order, now
            before, troubled = now, 0

    async def _audit(self, order: TaskOrder) -> None:
        client, delivery, progress = self._client, self._delivery, Progress()
        known = read_baseline(delivery.baseline)
        task_id = await self._request.submit(client, order)
        folder = self._folder = self._folder or default_out(task_id)
        with progress.showing():
            result = await client.wait(
                task_id, out=folder, baseline=known, annotate=delivery.annotate, on_progress=progress.show
            )
        if delivery.json:
            say_json(result)
        elif self._last is None or result.question:
            say(*summary(result, folder, known if delivery.baseline else None))
        else:
            say("", *change_lines(self._last, result, f"{datetime.now().astimezone():%H:%M:%S}"))
        outdated, self._last = (result, self._last) if result.error else (self._last, result)
        if outdated and not outdated.usage.calls:  # A model's replies would go with it, and be paid for again.
            await records_of(client).remove(outdated.task_id)


def watch(client: Client, request: RunRequest, delivery: OutputOptions) -> None:
    if request.each or request.task_id or delivery.fail_on:
        raise UsageError("--watch takes none of --each, --id and --fail-on.")
    (order,) = request.tasks(delivery.baseline)
    if all(file.url for file in (*order.files, *order.against)):
        raise UsageError("--watch needs a file or a folder to watch.")
    delivery.prepare([*order.files, *order.against])
    with suppress(KeyboardInterrupt):
        anyio.run(_Watcher(client, request, delivery).serve, order)
    raise typer.Exit(Exit.INTERRUPTED)


def _stamps(order: TaskOrder) -> Stamps:
    paths = (Path(file.location) for file in (*order.files, *order.against) if not (file.url or file.error))
    stats = {str(path): path.stat() for path in paths}
    return {path: (stat.st_mtime_ns, stat.st_size, stat.st_ino) for path, stat in stats.items()}
