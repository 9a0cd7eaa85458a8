"""Refusals that services raise. Each door turns them into its own kind of answer."""


class CitewellError(Exception):
    """The message is written for the caller and never holds a secret."""

    status = 400


class NotSignedIn(CitewellError):
    status = 401


class Denied(CitewellError):
    status = 403


class NotFound(CitewellError):
    """Also the answer for what exists but is hidden from the caller."""

    status = 404


class Conflict(CitewellError):
    status = 409


class TooLarge(CitewellError):
    status = 413


class Invalid(CitewellError):
    status = 422


class RateLimited(CitewellError):
    status = 429

    def __init__(self, message: str, retry_after_seconds: int) -> None:
        super().__init__(message)
        self.retry_after_seconds = retry_after_seconds


class Unavailable(CitewellError):
    """A service that Citewell depends on is away or not configured."""

    status = 503
