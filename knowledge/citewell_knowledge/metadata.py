"""Where a chunk comes from, in the form that the API and `citewell parse` show."""

from citewell_knowledge.document import SECTION_SEPARATOR, Box, Chunk


def chunk_metadata(chunk: Chunk) -> dict[str, object]:
    """JSON-ready: `section` always, and the other fields only where the format has them."""
    position = {
        "page": chunk.page,
        "boxes": [_box(box) for box in chunk.boxes],
        "sheet": chunk.sheet,
        "rows": list(chunk.rows or ()),
    }
    present = {name: value for name, value in position.items() if value}
    return {"section": SECTION_SEPARATOR.join(chunk.section), **present}


def _box(box: Box) -> dict[str, float]:
    sides = {"left": box.left, "top": box.top, "right": box.right, "bottom": box.bottom}
    return {"page": box.page, **{name: round(value, 4) for name, value in sides.items()}}
