"""Citewell's own manual: the README and the pages under docs/."""

from collections.abc import Iterator
from pathlib import Path

from citewell_core.documentation.library import Library
from citewell_core.installation import Installation
from citewell_knowledge.document import Document
from citewell_knowledge.parsers import parse

_IN_WHEEL = Path(__file__).parent / "pages"
_IN_CHECKOUT = Path(__file__).parents[3]


def manual(installation: Installation) -> Library:
    return Library(installation, "manual", _pages)


def _pages(installation: Installation) -> Iterator[tuple[str, Document]]:
    root = _IN_WHEEL if _IN_WHEEL.is_dir() else _IN_CHECKOUT
    for path in [root / "README.md", *sorted(root.glob("docs/*.md"))]:
        document = parse(path, path.name, installation.settings.parse_options)
        yield path.relative_to(root).as_posix(), document
