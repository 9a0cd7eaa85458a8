"""Web pages: `walker` reads every block, and `main_text` drops the clutter among them."""

import re

from citewell_knowledge.document import Document
from citewell_knowledge.parsers.decoding import decode, one_line
from citewell_knowledge.parsers.html.main_text import main_blocks
from citewell_knowledge.parsers.html.walker import parse_tree
from citewell_knowledge.parsers.options import ParseJob

_DECLARED = re.compile(rb"""<meta[^<>]{0,200}charset\s*=\s*["']?([\w-]+)""", re.IGNORECASE)


def parse(job: ParseJob) -> Document:
    return parse_html(job.path.read_bytes())


def parse_html(data: bytes, charset: str | None = None) -> Document:
    """`charset` is the one that a server named, if the page was fetched."""
    declared = _DECLARED.search(data[:8192])
    tree = parse_tree(decode(data, charset, declared[1].decode() if declared else None))
    title = one_line(tree.findtext("head/title") or "")
    return Document(tuple(main_blocks(tree)), title=title or None)
