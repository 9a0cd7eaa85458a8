"""Makes Tantivy rewrite the segments that still hold the words of deleted chunks.

Tantivy only marks a chunk as deleted, and drops it when its segment is merged. Its Python API
cannot ask for a merge, so this sets off the default merge policy. That sorts segments by their size
with deleted documents, groups them by their size without, and merges a group of eight. A segment
that is nearly all deleted therefore puts every smaller segment into its own group.
"""

import json
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from tantivy import Document, IndexWriter

from citewell_knowledge.errors import KnowledgeError

_SEGMENTS_IN_A_MERGE = 8
# In the place of a build's id. Their documents have no other field, so nothing finds them.
_PADDING, _FILLER = "(padding)", "(filler)"

Commit = Callable[[], AbstractContextManager[IndexWriter]]
"""Commits when its block ends, and waits for the merges that follow."""


def purge(manifest: Path, commit: Commit) -> None:
    """The caller keeps other writers out."""
    if stale := _segments_with_deletions(manifest):
        with commit() as writer:
            for _ in range(max(stale.values())):
                writer.add_document(Document(build=_PADDING))
            writer.add_document(Document(build=_FILLER))
            writer.delete_documents_by_term("build", _PADDING)
        for _ in range(_SEGMENTS_IN_A_MERGE):
            if stale.keys().isdisjoint(_segments_with_deletions(manifest)):
                break
            with commit() as writer:
                writer.add_document(Document(build=_FILLER))
    with commit() as writer:  # Each commit also removes the files that earlier ones replaced.
        writer.delete_documents_by_term("build", _FILLER)
    if stale.keys() & _segments_with_deletions(manifest):
        raise KnowledgeError("The index could not be rewritten without its deleted chunks.")


def _segments_with_deletions(manifest: Path) -> dict[str, int]:
    """By id, how many documents each holds, deleted or not."""
    segments = json.loads(manifest.read_bytes())["segments"]
    return {each["segment_id"]: each["max_doc"] for each in segments if each["deletes"]}
