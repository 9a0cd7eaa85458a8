"""Why a fetch gave nothing."""

from citewell_core.errors import Invalid


class FetchFailed(Invalid):
    """`answer` is the HTTP status, if the server gave one."""

    def __init__(self, message: str, answer: int | None = None) -> None:
        super().__init__(message)
        self.answer = answer


class AddressRefused(FetchFailed):
    """The guard does not let Citewell connect there."""
