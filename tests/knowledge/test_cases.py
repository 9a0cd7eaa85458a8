"""Small files, each showing a fault that users of document readers run into."""

import json
from pathlib import Path

import pytest

from citewell_knowledge.errors import UnreadableDocument
from citewell_knowledge.markdown import to_markdown
from support.reading import chunks_of, read

FOLDER = Path(__file__).parent / "cases"
CASES = [json.loads(line) for line in (FOLDER / "expected.jsonl").read_bytes().splitlines()]


def letters(text):
    return "".join(filter(str.isalnum, text.lower()))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_case(case):
    path = FOLDER / "files" / case["file"]
    if case["refuse"]:
        with pytest.raises(UnreadableDocument, match=case["refuse"]):
            read(path)
        return
    document = read(path)
    text = letters(to_markdown(document))
    assert [phrase for phrase in case["contains"] if letters(phrase) not in text] == []
    assert [phrase for phrase in case["absent"] if letters(phrase) in text] == []
    chunks = [chunk.text for chunk in chunks_of(document)]
    assert max(map(len, chunks)) <= 2000
    for group in case["together"]:
        assert any(all(letters(p) in letters(chunk) for p in group) for chunk in chunks), group
