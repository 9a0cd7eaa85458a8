#!/usr/bin/env -S uv run --quiet --script
# /// script
# requires-python = ">=3.11"
# dependencies = ["apted", "lxml", "rapidfuzz"]
# ///
"""Score a system's output against an evaluation set.

    score.py layout  SET OUTPUT_DIR   OUTPUT_DIR/<file name>.md for each PDF
    score.py formats SET OUTPUT_DIR   the same; no file means the input was refused. `together` is
                                      judged on <file name>.json: {"chunks": [{"text"}]}
    score.py web     SET OUTPUT_DIR   OUTPUT_DIR/<file name>.md for each page
    score.py qa      SET RUN.jsonl    each line: {"id", "hits": [{"doc", "page", "text"}]}
    score.py answers SET RUN.jsonl    each line: {"id", "text", "citations": [as hits]}
    score.py support SET RUN.jsonl    each line: {"id", "unsupported": [[start, end]]}

Details go to standard error; the scores are one line of JSON on standard output.
"""

import html
import json
import math
import re
import sys
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

import lxml.html
from apted import APTED, Config
from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

PIPE_TABLE = re.compile(r"^(\|.*\|)[ \t]*\n\|[ :|-]+\|[ \t]*$((?:\n\|.*\|[ \t]*$)*)", re.M)
HTML_TABLE = re.compile(r"<table.*?</table>", re.S)
HEADING = re.compile(r"^#{1,6}[ \t]+(.*)$", re.M)
LINK_ADDRESS = re.compile(r"\]\([^)\s]*\)")
MAX_CHUNK_CHARS = 2000


def read_lines(path: Path) -> list[dict]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def output_for(folder: Path, name: str) -> str | None:
    path = folder / f"{name}.md"
    return path.read_text(encoding="utf-8") if path.exists() else None


def squeeze(text: str) -> str:
    return " ".join(text.split())


def letters(text: str) -> str:
    """Letters and digits alone, so that markup and spacing never decide a match."""
    folded = unicodedata.normalize("NFC", html.unescape(text)).lower()
    return "".join(filter(str.isalnum, folded))


@dataclass(eq=False)
class Node:
    kind: tuple[str, ...]
    text: str = ""
    children: list["Node"] = field(default_factory=list)

    def size(self) -> int:
        return 1 + sum(child.size() for child in self.children)


class NodeCosts(Config):
    def rename(self, left: Node, right: Node) -> float:
        if left.kind != right.kind:
            return 1.0
        return Levenshtein.normalized_distance(left.text, right.text)


def tree_similarity(truth: Node, found: Node) -> float | None:
    if not truth.children:
        return None
    if not found.children:
        return 0.0
    distance = APTED(truth, found, NodeCosts()).compute_edit_distance()
    return max(0.0, 1 - distance / max(truth.size(), found.size()))


def with_html_tables(markdown: str) -> str:
    def row(line: str, tag: str) -> str:
        cells = re.split(r"(?<!\\)\|", line.strip()[1:-1])
        return "<tr>" + "".join(f"<{tag}>{cell.strip()}</{tag}>" for cell in cells) + "</tr>"

    def table(match: re.Match[str]) -> str:
        body = "".join(row(line, "td") for line in match[2].splitlines() if line)
        return f"<table>{row(match[1], 'th')}{body}</table>"

    return PIPE_TABLE.sub(table, markdown)


def table_tree(text: str) -> Node:
    def cell(element: lxml.html.HtmlElement) -> Node:
        kind = ("cell", element.get("colspan", "1"), element.get("rowspan", "1"))
        return Node(kind, squeeze(" ".join(element.itertext())))

    def table(markup: str) -> Node:
        rows = lxml.html.fromstring(markup).iter("tr")
        return Node(("table",), "", [Node(("row",), "", [*map(cell, row)]) for row in rows])

    return Node(("root",), "", [*map(table, HTML_TABLE.findall(text))])


def heading_tree(text: str) -> Node:
    preamble, *parts = map(squeeze, HEADING.split(text))
    sections = [
        Node(("heading",), title, [Node(("content",), body)] if body else [])
        for title, body in zip(parts[::2], parts[1::2], strict=True)
    ]
    if sections and preamble:
        sections.insert(0, Node(("content",), preamble))
    return Node(("root",), "", sections)


def score_layout(data: Path, output: Path) -> dict[str, float]:
    pages = []
    for path in sorted((data / "truth").glob("*.md")):
        truth = with_html_tables(path.read_text(encoding="utf-8"))
        found = with_html_tables(output_for(output, f"{path.stem}.pdf") or "")
        scores = {
            "reading_order": fuzz.ratio(squeeze(truth), squeeze(found)) / 100,
            "tables": tree_similarity(table_tree(truth), table_tree(found)),
            "headings": tree_similarity(heading_tree(truth), heading_tree(found)),
        }
        page = {name: value for name, value in scores.items() if value is not None}
        page["overall"] = fmean(page.values())
        if page["overall"] < 0.7:
            print(path.stem, rounded(page), file=sys.stderr)
        pages.append(page)
    names = ("overall", "reading_order", "tables", "headings")
    return {name: fmean(page[name] for page in pages if name in page) for name in names}


def text_problems(case: dict, found: str) -> list[str]:
    text = letters(found)
    missing = [f"missing {p!r}" for p in case["contains"] if letters(p) not in text]
    exact = unicodedata.normalize("NFC", found)
    missing += [f"no match for {p!r}" for p in case.get("patterns", []) if not re.search(p, exact)]
    return missing + [f"holds {p!r}" for p in case.get("absent", []) if letters(p) in text]


def chunk_problems(case: dict, path: Path) -> list[str]:
    chunks = [chunk["text"] for chunk in json.loads(path.read_text(encoding="utf-8"))["chunks"]]
    texts = [letters(chunk) for chunk in chunks]
    problems = [
        f"no chunk holds {group}"
        for group in case.get("together", [])
        if not any(all(letters(phrase) in text for phrase in group) for text in texts)
    ]
    if any(len(chunk) > MAX_CHUNK_CHARS for chunk in chunks):
        problems.append(f"a chunk is over {MAX_CHUNK_CHARS} characters")
    return problems


def score_formats(data: Path, output: Path) -> dict[str, float]:
    cases = read_lines(data / "expected.jsonl")
    wrong = chunked = 0
    for case in cases:
        found = output_for(output, case["file"])
        chunks = output / f"{case['file']}.json"
        if case["refuse"]:
            problems = [] if found is None else [f"should be refused: {case['refuse']}"]
        elif found is None:
            problems = ["refused"]
        else:
            problems = text_problems(case, found)
            if chunks.exists():
                chunked += 1
                problems += chunk_problems(case, chunks)
        if problems:
            wrong += 1
            print(f"{case['file']} ({case['note']}): {'; '.join(problems)}", file=sys.stderr)
    return {"right": len(cases) - wrong, "files": len(cases), "chunks_checked": chunked}


def score_web(data: Path, output: Path) -> dict[str, float]:
    wanted = kept = noise = 0
    for case in read_lines(data / "expected.jsonl"):
        text = letters(output_for(output, case["file"]) or "")
        wanted += len(case["with"])
        kept += sum(letters(phrase) in text for phrase in case["with"])
        noise += sum(letters(phrase) in text for phrase in case["without"])
    return {
        "f1": 2 * kept / (wanted + kept + noise),
        "recall": kept / wanted,
        "precision": kept / max(1, kept + noise),
    }


def answers(hit: dict, question: dict) -> bool:
    """Right document and, where the question names them, right page or half of a passage."""
    if "docs" in question:
        return hit["doc"] in question["docs"]
    return any(holds(hit, place) for place in (question, *question.get("also", [])))


def holds(hit: dict, place: dict) -> bool:
    if Path(hit["doc"]).name != Path(place["doc"]).name:
        return False
    if place.get("pages"):
        return hit.get("page") in place["pages"]
    text = letters(LINK_ADDRESS.sub("]", hit["text"]))
    passages = [letters(passage) for passage in place["evidence"]]
    return any(p[: len(p) // 2 + 1] in text or p[len(p) // 2 :] in text for p in passages)


def ndcg_by_document(hits: list[dict], relevant: list[str]) -> float:
    ranking = list(dict.fromkeys(hit["doc"] for hit in hits))[:10]
    gain = sum(1 / math.log2(rank + 2) for rank, doc in enumerate(ranking) if doc in relevant)
    return gain / sum(1 / math.log2(rank + 2) for rank in range(min(10, len(relevant))))


def score_qa(data: Path, run: Path) -> dict[str, float]:
    found = {line["id"]: line["hits"] for line in read_lines(run)}
    rows = []
    for question in read_lines(data / "questions.jsonl"):
        hits = found.get(question["id"], [])
        ranks = (rank for rank, hit in enumerate(hits[:10], 1) if answers(hit, question))
        first = next(ranks, math.inf)
        row = {"hit@5": float(first <= 5), "mrr@10": 1 / first}
        if "docs" in question:
            row["ndcg@10"] = ndcg_by_document(hits, question["docs"])
        row["chars@5"] = sum(len(hit["text"]) for hit in hits[:5])
        if "kind" in question:
            row[question["kind"]] = row["hit@5"]
        rows.append(row)
    return means(rows)


def means(rows: list[dict[str, float]]) -> dict[str, float]:
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: fmean(row[name] for row in rows if name in row) for name in names}


def score_answers(data: Path, run: Path) -> dict[str, float]:
    """`cited`: a citation holds the evidence. `right`: the text holds the short answer.

    `declined`: a question with no answer got no citation. All three are proxies: read some answers.
    """
    questions = {q["id"]: q for path in data.glob("*.jsonl") for q in read_lines(path)}
    rows = []
    for reply in read_lines(run):
        question = questions[reply["id"]]
        if not question.get("doc") or question.get("answerable") is False:
            rows.append({"declined": float(not reply["citations"])})
            continue
        row = {"cited": float(any(answers(hit, question) for hit in reply["citations"]))}
        wanted = [
            plain_words(text) for text in question.get("answers", [question.get("answer", "")])
        ]
        if all(0 < len(text.split()) <= 5 for text in wanted):
            said = plain_words(re.sub(r"\[\d+\]", "", reply["text"]))
            row["right"] = float(all(f" {text} " in f" {said} " for text in wanted))
        rows.append(row)
    return means(rows) | {"asked": len(rows)}


def plain_words(text: str) -> str:
    return " ".join(re.findall(r"\w+(?:\.\d+)?", re.sub(r"(?<=\d),(?=\d{3})", "", text.lower())))


def score_support(data: Path, run: Path) -> dict[str, float]:
    """By whole answer: does it hold any statement that its passages do not support?"""
    flagged = {line["id"] for line in read_lines(run) if line["unsupported"]}
    true = {line["id"] for line in read_lines(data / "answers.jsonl") if line["unsupported"]}
    both = len(flagged & true)
    return {
        "f1": 2 * both / (len(flagged) + len(true)),
        "precision": both / max(1, len(flagged)),
        "recall": both / len(true),
    }


def rounded(scores: dict[str, float]) -> dict[str, float]:
    return {name: round(value, 3) for name, value in scores.items()}


SCORERS = {
    "layout": score_layout,
    "formats": score_formats,
    "web": score_web,
    "qa": score_qa,
    "answers": score_answers,
    "support": score_support,
}

if __name__ == "__main__":
    if len(sys.argv) != 4 or sys.argv[1] not in SCORERS:
        sys.exit(__doc__)
    print(json.dumps(rounded(SCORERS[sys.argv[1]](Path(sys.argv[2]), Path(sys.argv[3])))))
