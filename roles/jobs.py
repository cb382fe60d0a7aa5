"""Dispatches a job in code to its role, JSON in and JSON out. Each role is imported on first use."""

from typing import TypeVar

import msgspec

from swarm.state import work
from swarm.state.failure import JobError

T = TypeVar("T")


def perform(role: str, payload: bytes, source: bytes) -> bytes:
    """`source` is the file to read, or the documents to search. Raises JobError for a failure that was foreseen."""
    output: msgspec.Struct
    match role:
        case "reader":
            from swarm.roles.reader import read

            job = _decode(payload, work.ReadInput)
            output = read(job.name, source, job.limits)
        case "extractor":
            from swarm.roles.extractor import extract

            output = extract(_decode(payload, work.ExtractInput))
        case "verifier":
            from swarm.roles.verifier import verify

            output = verify(_decode(payload, work.VerifyInput))
        case "aligner":
            from swarm.roles.aligner import align

            output = align(_decode(payload, work.AlignInput))
        case "shortlist":
            from swarm.roles.aligner.shortlist import shortlist

            output = shortlist(_decode(payload, work.ShortlistInput))
        case "link":
            from swarm.roles.research.answers import link_facts

            output = link_facts(_decode(payload, work.LinkInput))
        case "search":
            from swarm.roles.research.search import search

            output = search(_decode(payload, work.SearchInput), source)
        case "summarizer":
            from swarm.roles.summarizer import summarize

            output = summarize(_decode(payload, work.SummarizeInput))
        case _:
            raise JobError("bad_input", f"There is no role {role!r}.")
    return msgspec.json.encode(output)


def _decode(payload: bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(payload, type=kind)
    except msgspec.DecodeError as error:
        raise JobError("bad_input", f"The job's input is not valid: {error}.") from error
