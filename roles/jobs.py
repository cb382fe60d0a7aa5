"""Dispatches a job in code to its role, JSON in and JSON out. Each role is imported on first use."""

from typing import TypeVar

import msgspec
from msgspec.structs import replace

from swarm.state import work
from swarm.state.failure import JobError

T = TypeVar("T")


def perform(role: str, payload: bytes, source: bytes) -> bytes:
    """`source` is the file to read, or the documents to search. Raises JobError for a failure that was foreseen."""
    output: msgspec.Struct
    match role:
        case "reader":
            from swarm.roles.reader import read_job

            output = read_job(_decode(payload, work.ReadInput), source)
        case "pages":
            from swarm.roles.reader.pdf import lay_out

            output = lay_out(_decode(payload, work.PagesInput), source)
        case "extractor":
            from swarm.roles.extractor import extract

            first = _decode(payload, work.ExtractInput)
            output = replace(extract(first), more=tuple(map(extract, first.more)))
        case "verifier":
            from swarm.roles.verifier import verify

            proposed = _decode(payload, work.VerifyInput)
            output = replace(verify(proposed), more=tuple(map(verify, proposed.more)))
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
