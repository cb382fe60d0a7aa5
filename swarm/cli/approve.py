"""`swarm approve`: lists the writes that wait for approval, and approves or denies one."""

import json
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from swarm.cli.options import File, Json, Local, Sets
from swarm.errors import UsageError

if TYPE_CHECKING:
    from swarm.protocol import Approval, TaskStatus


def approve(
    task_id: Annotated[str | None, Argument(metavar="ID", show_default=False)] = None,
    write: Annotated[str | None, Argument(metavar="WRITE", help="Its id in the list.", show_default=False)] = None,
    deny: Annotated[bool, Option("--deny", help="Refuse it.")] = False,
    by: Annotated[str | None, Option(metavar="NAME", help="For the log. [default: user@host]")] = None,
    new_key: Annotated[bool, Option("--new-key", help="Make a credential for privileged writes.")] = False,
    as_json: Json = False,
    local: Local = None,
    file: File = None,
    sets: Sets = None,
) -> None:
    """Approve or deny a write. With no WRITE, list those that wait."""
    from swarm.cli.display import note, say
    from swarm.cli.handlers.audit import OutputOptions, finish
    from swarm.cli.handlers.tasks import ask, client_for
    from swarm.playbooks.research import signatures
    from swarm.runtime.approver import KEY_VARIABLE

    if new_key:
        secret, public = signatures.new_key()
        say(f"Keep this to yourself:\n  export {KEY_VARIABLE}={secret}")
        return say(f'Give this to the coordinator:\n  approval:\n    approvers:\n      your_name: "{public}"')
    if deny and write is None:
        raise UsageError("Say which write to deny. `swarm approve` lists them.")
    client = client_for(task_id, local, file, sets)
    found = ask(client, client.tasks) if task_id is None else [ask(client, lambda: client.status(task_id))]
    if task_id is None or write is None:
        return _show(found, as_json=as_json)

    async def decide() -> None:
        await client.approve(task_id, write, deny=deny, by=by)
        note(f"{'Denied' if deny else 'Approved'} {write}.")

    if found[0].state == "interrupted":  # No other process would make the write.
        return finish(client, task_id, OutputOptions(None, as_json, None), decide)
    return ask(client, decide)


def _show(statuses: list["TaskStatus"], *, as_json: bool) -> None:
    from swarm.cli.display import note, say, say_json

    waiting = [(status.task_id, item) for status in statuses for item in status.approvals]
    if not waiting:
        note("No write waits for approval.")
    for task_id, item in waiting:
        if as_json:
            say_json({"task_id": task_id, "approval": item})
        else:
            say(*_lines(task_id, item))


def _lines(task_id: str, item: "Approval") -> list[str]:
    """The arguments are whole, and no character in them can hide another."""
    text = json.dumps(item.arguments, indent=2, ensure_ascii=False)
    shown = "".join(char if char.isprintable() or char == "\n" else ascii(char)[1:-1] for char in text)
    return [
        f"{item.tool} ({item.permission}), until {item.expires}",
        shown,
        f"To let it run: swarm approve {task_id} {item.id}   To refuse it, add --deny",
        "",
    ]
