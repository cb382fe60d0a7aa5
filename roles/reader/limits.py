"""Enforces the size limits on a source, each as early as possible."""

from itertools import islice

from swarm.state.failure import JobError
from swarm.state.precompiled import compiled
from swarm.state.work import ReadLimits

_DIGITS = compiled(r"\d+")


def check_bytes(size: int, limits: ReadLimits) -> None:
    if size > limits.max_bytes:
        raise _too_large(f"has {size:,} bytes, and the limit is {limits.max_bytes:,}", "max_bytes")


def check_expansion(size: int, limits: ReadLimits) -> None:
    if size > limits.max_expanded_bytes:
        cause = f"expands to {size:,} bytes, and the limit is {limits.max_expanded_bytes:,}"
        raise _too_large(cause, "max_expanded_bytes")


def check_pages(pages: int, limits: ReadLimits) -> None:
    if pages > limits.max_pages:
        raise _too_large(f"has more than {limits.max_pages:,} pages", "max_pages")


def check_numbers(text: str, limits: ReadLimits, seen: int = 0) -> int:
    """Add the runs of digits in `text` to the `seen` so far. Counting stops at the limit."""
    seen += sum(1 for _ in islice(_DIGITS.finditer(text), limits.max_numbers - seen + 1))
    if seen > limits.max_numbers:
        raise _too_large(f"has more than {limits.max_numbers:,} numbers", "max_numbers")
    return seen


def _too_large(cause: str, setting: str) -> JobError:
    return JobError("too_large", f"the file {cause}; split it or raise limits.{setting}")
