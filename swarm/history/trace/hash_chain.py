"""Finds the first entry that breaks a log's hash chain, and classifies the damage."""

from collections.abc import Sequence

import msgspec

from swarm.runtime.task_log import FORMAT_VERSION, UNDECODABLE, Sealed


class Problem(msgspec.Struct, frozen=True):
    kind: str
    entry: int | None  # From 1, in the log as it now stands.
    message: str


def first_break(rows: Sequence[tuple[int, bytes]], *, is_numbered: bool) -> Problem | None:
    """`is_numbered` if the positions count this log's entries alone, so that a gap in them shows a removal."""
    entries = [_sealed(data) for _, data in rows]
    hashes = ["", *(entry.hash if entry else "" for entry in entries)]
    for index, entry in enumerate(entries):
        if not (entry and entry.hash_after(hashes[index]) == entry.hash):
            skipped = rows[index][0] - (rows[index - 1][0] if index else 0) - 1 if is_numbered else None
            return _diagnosis(entries, hashes, index, skipped)
    return None


def _diagnosis(entries: list[Sealed | None], hashes: list[str], index: int, skipped: int | None) -> Problem:
    """The entry at `index` should follow `hashes[index]`."""
    entry, number, later = entries[index], index + 1, entries[index + 1 :]
    # The number of the entry that it does follow, where 0 is the start of the log.
    follows = next((n for n, name in enumerate(hashes) if entry and entry.hash_after(name) == entry.hash), None)
    rightful = next((n for n, e in enumerate(later, number + 1) if e and e.hash_after(hashes[index]) == e.hash), None)
    if follows is not None and follows > number:
        return Problem("reordered", number, f"Entry {number} is out of order: it was written after entry {follows}.")
    if rightful:
        return Problem("inserted", number, f"Entry {number} was inserted: entry {rightful} belongs in its place.")
    if entry is None:
        return Problem("garbled", number, f"Entry {number} is garbled, or not of format {FORMAT_VERSION}.")
    if entry.hash in hashes[:number]:
        original = hashes.index(entry.hash)
        return Problem("inserted", number, f"Entry {number} was inserted: it has the hash of entry {original}.")
    if follows is not None:
        first = follows + 1
        return Problem("inserted", first, f"Entry {first} was inserted: entry {number} belongs in its place.")
    if skipped:
        gone = f"Entry {number} was" if skipped == 1 else f"Entries {number} to {index + skipped} were"
        return Problem("removed", number, f"{gone} removed.")
    # An entry holds no copy of the hash before it, so these cannot be told apart.
    others = "the entry before it was rewritten with a new hash, or entries were removed here"
    return Problem("changed", number, f"Entry {number} was changed: its hash does not match. Or else {others}.")


def _sealed(data: bytes) -> Sealed | None:
    try:
        return msgspec.json.decode(data, type=Sealed)
    except UNDECODABLE:
        return None
