"""`Failure`: an error as data, with a code, a message, and whether a retry could help."""

import msgspec


class Failure(msgspec.Struct, frozen=True, kw_only=True):
    code: str
    message: str
    retry: bool = False
    detail: str | None = None  # A provider's own words.


class JobError(Exception):
    """Raised by a role to end its job with a coded failure."""

    def __init__(self, code: str, message: str, *, retry: bool = False) -> None:
        super().__init__(message)
        self.failure = Failure(code=code, message=message, retry=retry)
