"""S3 through s3fs, with short time limits, and with every outage as one kind of error."""

from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError
from fsspec import register_implementation
from fsspec.asyn import sync_wrapper
from s3fs import S3FileSystem, set_custom_error_handler

from citewell_core.ingestion.failures import StorageAway

_Call = Callable[..., Awaitable[Any]]


def _explained(call: _Call) -> _Call:
    @wraps(call)
    async def explained(*arguments: Any, **options: Any) -> Any:
        try:
            return await call(*arguments, **options)
        except FileNotFoundError as error:
            if _answer(error.__cause__).get("Error", {}).get("Code") == "NoSuchBucket":
                raise StorageAway("The file storage's bucket does not exist.") from error
            raise
        except (BotoCoreError, OSError) as error:
            raise StorageAway(
                f"The file storage is not available ({type(error).__name__})."
            ) from error

    return explained


def _is_server_fault(error: Exception) -> bool:
    """S3 asks for a request that got a 5xx to be repeated, which s3fs alone does not do."""
    return bool(_answer(error).get("ResponseMetadata", {}).get("HTTPStatusCode", 0) >= 500)


def _answer(error: BaseException | None) -> Any:
    return error.response if isinstance(error, ClientError) else {}


class _FileSystem(S3FileSystem):  # type: ignore[misc]
    connect_timeout = 2
    read_timeout = 10
    retries = 4
    _call_s3 = _explained(S3FileSystem._call_s3)
    call_s3 = sync_wrapper(_call_s3)  # Open files write through this one.
    _cat_file = _explained(S3FileSystem._cat_file)
    _lsdir = _explained(S3FileSystem._lsdir)

    def __init__(self, **options: Any) -> None:
        # s3fs repeats a request itself, so botocore need not as well.
        super().__init__(config_kwargs={"retries": {"total_max_attempts": 1}}, **options)


set_custom_error_handler(_is_server_fault)
register_implementation("s3", _FileSystem, clobber=True)
