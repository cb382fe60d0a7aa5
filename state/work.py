"""The input and output types of each job in code."""

from typing import Literal

import msgspec

from swarm.state.checks import Check
from swarm.state.dictionary import Entry
from swarm.state.document import Unit
from swarm.state.facts import Candidate, Place, Sighting
from swarm.state.fields import FieldLink
from swarm.state.research import SearchHit, SourceQuery
from swarm.state.result import Result
from swarm.state.task import Field, Sha256


class ReadLimits(msgspec.Struct, frozen=True, kw_only=True):
    max_bytes: int = 100_000_000
    max_expanded_bytes: int = 250_000_000  # Of the archive that an Office file is.
    max_pages: int = 2000
    max_ocr_pages: int = 20  # Each takes seconds, and all must fit in the reader's timeout.
    max_numbers: int = 250_000  # Runs of digits in the text. Time and memory follow this more than the file's size.


class PageCount(msgspec.Struct, frozen=True, kw_only=True):
    """What a reader returns in place of a document, to have a long PDF read by ranges of pages."""

    page_count: int


class PagesInput(msgspec.Struct, frozen=True, kw_only=True):
    blob: Sha256
    first: int  # From 1.
    last: int


class LaidOut(msgspec.Struct, frozen=True, kw_only=True):
    laid_out: bytes  # Pages, in a form that only the PDF reader knows.


class ReadInput(msgspec.Struct, frozen=True, kw_only=True):
    """The reader returns a `Document`. It is given a blob, a URL or a short text."""

    name: str
    blob: Sha256 | None = None
    url: str | None = None
    sealed_url: dict[str, str] | None = None  # The whole of a masked `url`, by the key of each worker.
    text: str | None = None
    limits: ReadLimits
    split_from: int | None = None  # For a PDF of so many pages or more, it may return a `PageCount`.
    ranges: tuple[Sha256, ...] = ()  # The blobs of pages that are laid out already.
    laid_out: tuple[LaidOut, ...] = ()  # Their content, which the worker adds.


class ExtractInput(msgspec.Struct, frozen=True, kw_only=True):
    unit: Unit
    focus: tuple[Field, ...] = ()  # In a follow-up round: return only numbers that state one of these.
    dictionary: tuple[Entry, ...] = ()  # The user's own entries, here and below.
    more: tuple["ExtractInput", ...] = ()  # Further units of the same job. The output has a `more` to match.


class Extracted(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    candidates: tuple[Candidate, ...]
    more: tuple["Extracted", ...] = ()


class VerifyInput(msgspec.Struct, frozen=True, kw_only=True):
    unit: Unit
    candidates: tuple[Candidate, ...]
    focus: tuple[Field, ...] = ()  # The fields whose names a follow-up round may have used as labels.
    dictionary: tuple[Entry, ...] = ()
    more: tuple["VerifyInput", ...] = ()


class Objection(msgspec.Struct, frozen=True, kw_only=True):
    candidate: int  # An index into the job's list.
    message: str


class Verified(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    objections: tuple[Objection, ...]
    checks: tuple[Check, ...]
    more: tuple["Verified", ...] = ()


class AlignInput(msgspec.Struct, frozen=True, kw_only=True):
    sightings: tuple[Sighting, ...]  # In order of source and offset.
    contexts: dict[str, tuple[str, ...]] = {}  # By unit: its headings and captions.
    dictionary: tuple[Entry, ...] = ()
    against: tuple[str, ...] = ()  # In a tie-out: the ids of the sources that the draft is held against.


class Aligned(msgspec.Struct, frozen=True, kw_only=True):
    checks: tuple[Check, ...]


class Pair(msgspec.Struct, frozen=True, array_like=True):
    """A number, and then the figures that it may mean or follow from."""

    kind: Literal["pairs", "shares"]  # Both are asked about alike.
    figures: tuple[int, ...]  # Indexes into the job's list.


class ShortlistInput(msgspec.Struct, frozen=True, kw_only=True):
    sightings: tuple[Sighting, ...]  # All of them, in reading order.
    checks: tuple[Check, ...]  # Those that code has made, so that none is made again.
    contexts: dict[str, tuple[str, ...]] = {}
    dictionary: tuple[Entry, ...] = ()
    against: tuple[str, ...] = ()
    candidates: int = 24  # The most for one number.


class Shortlist(msgspec.Struct, frozen=True, kw_only=True):
    pairs: tuple[Pair, ...]  # The most promising first.


class PassageInput(msgspec.Struct, frozen=True, kw_only=True):
    """For the function of a user's own role, which returns `proposals`."""

    text: str
    headings: tuple[str, ...]


class SummarizeInput(msgspec.Struct, frozen=True, kw_only=True):
    result: Result  # Complete but for `cited`.
    key_facts: int
    language: Literal["en", "zh"] = "en"
    dictionary: tuple[Entry, ...] = ()


class Citation(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    start: int  # Code points into the report's Markdown.
    end: int
    places: tuple[Place, ...] = ()
    finding: str | None = None  # Its id, in place of its places.


class Report(msgspec.Struct, frozen=True, kw_only=True):
    markdown: str
    cited: tuple[str, ...]  # Exactly the facts that it shows, most relevant first.
    unwritten: bool = False  # A model was asked for prose, and none of it stands.
    lossy: bool = False  # Facts were shed to make a model's request fit.
    citations: tuple[Citation, ...] = ()  # In order.


class LinkInput(msgspec.Struct, frozen=True, kw_only=True):
    """For finding the facts that fill the required fields and answer the question, with no model."""

    sightings: tuple[Sighting, ...]  # In reading order.
    units: dict[str, Unit]
    names: dict[str, str]  # By source id: its file name and title.
    fields: tuple[Field, ...] = ()
    question: str = ""
    dictionary: tuple[Entry, ...] = ()


class Ranked(msgspec.Struct, frozen=True):
    facts: tuple[str, ...]  # Ids, the best first.
    missing: tuple[str, ...]  # Sentences in the question's language. They matter most where there are no facts.
    is_sure: bool = False  # The first fact is the one figure that the question asks for.
    nearest: tuple[str, ...] = ()  # To what is missing.


class Linked(msgspec.Struct, frozen=True, kw_only=True):
    links: tuple[FieldLink, ...]  # One for each field.
    ranked: Ranked | None  # For the question.


class SearchInput(msgspec.Struct, frozen=True, kw_only=True):
    sources: tuple[tuple[str, str, Sha256], ...]  # For each its id, its name and the blob of its document.
    queries: tuple[SourceQuery, ...]


class Searched(msgspec.Struct, frozen=True, kw_only=True):
    hits: tuple[tuple[SearchHit, ...], ...]  # For each query, the best first.
