"""`--verify`, on a store that was really altered."""

import json
import random

import pytest
from msgspec.structs import replace

from swarm.bus.ports import sha256
from swarm.history.trace.integrity import _account_for
from swarm.state.findings import findings
from tests.state.test_findings import SIGHTINGS, check

AUDIT = "name = 'audit' AND position"


def entries(database):
    return [data for (data,) in database.execute(f"SELECT data FROM logs WHERE {AUDIT} > 0 ORDER BY position")]


def rewrite(database, stored):
    database.execute(f"DELETE FROM logs WHERE {AUDIT} > 0")
    database.executemany("INSERT INTO logs VALUES ('audit', ?, ?)", enumerate(stored, 1))


def body_of(entry):
    return entry.partition(b'"body":')[2][:-1]


def sealed(body, after):
    previous = json.loads(after)["hash"] if after else ""
    return b'{"version":1,"hash":"%s","body":%s}' % (sha256(previous.encode() + body).encode(), body)


def forge(database, change):
    """As someone would who knows how the chain is made."""
    forged = [b""]
    for entry in entries(database):
        forged.append(sealed(change(body_of(entry)), forged[-1]))
    rewrite(database, forged[1:])


def problems(command, task="audit"):
    done = command("trace", task, "--verify", "--json")
    assert (done.code, done.json["intact"]) == ((1, False) if done.json["problems"] else (0, True))
    return [(problem["kind"], problem["entry"]) for problem in done.json["problems"]]


@pytest.mark.parametrize("task", ["audit", "again", "failed", "cancelled", "research"])
def test_an_untouched_task_is_intact_with_its_result(database, command, task):
    found = command("trace", task, "--verify", "--json").json
    [(count, last)] = database.execute("SELECT max(position), data FROM logs WHERE name = ?", (task,))
    assert (found["problems"], found["result_checked"]) == ([], True)
    assert (found["entries"], found["head"]) == (count, json.loads(last)["hash"])


def test_an_edit_in_sql_is_named_and_the_tree_shows_what_comes_before(database, command):
    [(first,)] = database.execute(f"SELECT min(position) FROM logs WHERE {AUDIT} > 0 AND instr(data, '4200000')")
    database.execute(f"UPDATE logs SET data = replace(data, '4200000', '5200000') WHERE {AUDIT} > 0")
    done = command("trace", "audit", "--verify")
    assert (done.code, "ALTERED" in done.out, f"Entry {first} was changed" in done.out) == (1, True, True)
    tree = command("trace", "audit")
    assert (tree.code, "read-S1  done" in tree.out, f"Entry {first} " in tree.err) == (4, True, True)


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda e: [*e[:4], e[5], e[4], *e[6:]], ("reordered", 5)),
        (lambda e: [*e[:4], e[9], *e[4:9], *e[10:]], ("reordered", 5)),
        (lambda e: [*e[1:], e[0]], ("reordered", 1)),
        (lambda e: [*e[:4], e[1], *e[4:]], ("inserted", 5)),
        (lambda e: [*e[:4], b"hello", *e[4:]], ("inserted", 5)),
        (lambda e: [*e[:4], sealed(body_of(e[1]), e[3]), *e[4:]], ("inserted", 5)),
        (lambda e: [*e[:4], e[4][:99], *e[5:]], ("garbled", 5)),
        (lambda e: [*e[:4], 7, *e[5:]], ("garbled", 5)),
        (lambda e: [*e[:4], *e[5:]], ("changed", 5)),
        (lambda e: [*e[:4], e[4].replace(b'"version":2', b'"version":3'), *e[5:]], ("unreadable", 5)),
        (lambda e: e[:7], ("cut_short", 8)),
        (lambda e: [], ("cut_short", 1)),
    ],
)
def test_the_first_altered_entry_is_named(database, command, change, problem):
    rewrite(database, change(entries(database)))
    assert problems(command) == [problem]


def test_a_deleted_row_is_named_as_removed(database, command):
    database.execute(f"DELETE FROM logs WHERE {AUDIT} IN (5, 6)")
    assert problems(command) == [("removed", 5)]
    assert "Entries 5 to 6 were removed." in command("trace", "audit", "--verify").out


def test_any_changed_byte_is_found_in_its_entry(database, command):
    rng, stored = random.Random(7), entries(database)
    for _ in range(25):
        data = bytearray(stored[index := rng.randrange(len(stored))])
        data[rng.choice([rng.randrange(100), rng.randrange(len(data))])] ^= 1 << rng.randrange(8)
        rewrite(database, [*stored[:index], bytes(data), *stored[index + 1 :]])
        assert [entry for _, entry in problems(command)] == [index + 1]


def test_a_log_that_is_cut_back_to_before_a_retry_is_found(database, command):
    [(first,)] = database.execute("SELECT position FROM logs WHERE name = 'again' AND instr(data, 'TaskReopened')")
    database.execute("DELETE FROM logs WHERE name = 'again' AND position >= ?", (first,))
    assert problems(command, "again") == [("cut_short", first)]


@pytest.mark.parametrize(
    ("task", "words", "what"),
    [
        ("audit", "# Warranty", "file of source S1"),
        ("audit", '"placements"', "text of source S1"),
        ("research", "Heard", "output of tool-Q1-2-2"),
    ],
)
def test_an_altered_blob_is_named(database, command, task, words, what):
    database.execute("UPDATE blobs SET data = data || ' ' WHERE scope = ? AND instr(data, ?)", (task, words))
    done = command("trace", task, "--verify")
    assert (done.code, f"The {what} is missing or altered" in done.out) == (1, True), done.out


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        (b"No JSON today", b"No JSON again", "text"),
        (b'"job":"align-1","attempt"', b'"job":"align-9","attempt"', "inconsistent"),
        (b'"4200000', b'"5200000', "result"),
    ],
)
def test_a_chain_that_was_made_anew_is_held_against_the_rest(database, command, old, new, kind):
    forge(database, lambda body: body.replace(old, new))
    assert [found for found, _ in problems(command)] == [kind]


def test_a_stored_result_that_lost_its_finding_does_not_follow_from_the_log(database, command):
    [(done,)] = database.execute("SELECT value FROM keys WHERE key = 'done.audit'")
    done = json.loads(done) | {"findings": []}
    [(result,)] = database.execute("SELECT data FROM blobs WHERE digest = ?", (done["blob"],))
    result = json.dumps(json.loads(result) | {"findings": []}).encode()
    database.execute("INSERT INTO blobs VALUES ('audit', ?, ?, NULL)", (sha256(result), result))
    database.execute(
        "UPDATE keys SET value = ? WHERE key = 'done.audit'", (json.dumps(done | {"blob": sha256(result)}),)
    )
    assert "It differs in: findings, status." in command("trace", "audit", "--verify").out


def test_an_edited_done_message_is_found(database, command):
    database.execute("UPDATE keys SET value = replace(value, 'stalled', 'goal_met') WHERE key = 'done.audit'")
    assert "It differs in: done message." in command("trace", "audit", "--verify").out


def test_findings_that_another_version_grouped_otherwise_still_follow_from_the_checks():
    checks = [check(10, 20, 30), check(20, 40), check(50, 60, severity="warning")]
    together, warning = findings(checks, SIGHTINGS)
    apart = [findings([one], SIGHTINGS)[0] for one in checks]
    assert _account_for([together, warning], checks) and _account_for(apart, checks)
    assert not _account_for([replace(together, severity="warning"), warning], checks)
    assert not _account_for([together, replace(warning, severity="error")], checks)
    assert not _account_for([together, warning], checks[:2])
