"""What the stages store: a revision's parsed document, and a build's chunks and vectors."""

import io
import zlib
from functools import cache

import numpy as np
from pydantic import TypeAdapter

from citewell_core import files
from citewell_core.errors import NotFound
from citewell_core.files import Location
from citewell_core.installation import Installation
from citewell_knowledge.document import Chunk, Document
from citewell_knowledge.embedders.base import Vectors

_FAST = 1  # The level of compression.


def stages_folder(installation: Installation, ref: str) -> Location:
    """Each file in it is named after the revision or build that it belongs to."""
    return files.source_folder(installation, ref) / "stages"


def write_document(
    installation: Installation, ref: str, revision_id: str, document: Document
) -> None:
    packed = zlib.compress(_document_json().dump_json(document), _FAST)
    files.write(stages_folder(installation, ref) / f"{revision_id}.document", packed)


def read_document(installation: Installation, ref: str, revision_id: str) -> Document:
    packed = _read(installation, ref, f"{revision_id}.document")
    return _document_json().validate_json(zlib.decompress(packed))


def write_chunks(installation: Installation, ref: str, build_id: str, chunks: list[Chunk]) -> None:
    packed = zlib.compress(_chunks_json().dump_json(chunks), _FAST)
    files.write(stages_folder(installation, ref) / f"{build_id}.chunks", packed)


def read_chunks(installation: Installation, ref: str, build_id: str) -> list[Chunk]:
    packed = _read(installation, ref, f"{build_id}.chunks")
    return _chunks_json().validate_json(zlib.decompress(packed))


def write_vectors(installation: Installation, ref: str, build_id: str, vectors: Vectors) -> None:
    content = io.BytesIO()
    np.save(content, vectors)
    files.write(stages_folder(installation, ref) / f"{build_id}.npy", content.getvalue())


def read_vectors(installation: Installation, ref: str, build_id: str) -> Vectors:
    vectors: Vectors = np.load(io.BytesIO(_read(installation, ref, f"{build_id}.npy")))
    return vectors


def _read(installation: Installation, ref: str, name: str) -> bytes:
    try:
        return (stages_folder(installation, ref) / name).read_bytes()
    except FileNotFoundError:
        raise NotFound("This revision's content is no longer stored.") from None


@cache
def _document_json() -> TypeAdapter[Document]:
    return TypeAdapter(Document)


@cache
def _chunks_json() -> TypeAdapter[list[Chunk]]:
    return TypeAdapter(list[Chunk])
