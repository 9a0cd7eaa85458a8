"""Finds a model's files in a local folder or the Hugging Face cache, downloading them once."""

import json
from pathlib import Path
from typing import Any

import httpx2
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import (
    HfHubHTTPError,
    HFValidationError,
    LocalEntryNotFoundError,
    RemoteEntryNotFoundError,
    RepositoryNotFoundError,
)

from citewell_knowledge.errors import KnowledgeError, PassingFault


def model_file(model: str, *names: str) -> Path:
    """The first of `names` that the model has. A file already on this machine costs no request."""
    found = next(filter(None, (_local(model, name) for name in names)), None)
    if not found and not Path(model).is_dir():
        found = next(filter(None, (_download(model, name) for name in names)), None)
    if not found:
        raise KnowledgeError(f"The model {model} has no file {' or '.join(names)}.")
    return found


def model_config(model: str, name: str) -> dict[str, Any]:
    """One of the model's optional JSON files; empty if it has none."""
    path = _local(model, name)
    if not path and not Path(model).is_dir() and try_to_load_from_cache(model, name) is None:
        path = _download(model, name)  # The cache remembers a file that the hub lacks, too.
    return dict(json.loads(path.read_bytes())) if path else {}


def _local(model: str, name: str) -> Path | None:
    if Path(model).is_dir():
        path = Path(model, name)
        return path if path.exists() else None
    try:
        cached = try_to_load_from_cache(model, name)
    except HFValidationError as error:
        raise _unknown(model) from error
    return Path(cached) if isinstance(cached, str) else None


def _download(model: str, name: str) -> Path | None:
    try:
        return Path(hf_hub_download(model, name))
    except RemoteEntryNotFoundError:
        return None
    except (RepositoryNotFoundError, HFValidationError) as error:
        raise _unknown(model) from error
    except (LocalEntryNotFoundError, HfHubHTTPError, httpx2.TransportError) as error:
        raise PassingFault(
            f"The model {model} could not be downloaded from Hugging Face. Check the network, "
            "or name a local folder that holds the model."
        ) from error


def _unknown(model: str) -> KnowledgeError:
    return KnowledgeError(f"The model {model} is neither a folder nor a public Hugging Face model.")
