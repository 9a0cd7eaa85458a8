"""The ZIP archives of XML that Office and OpenDocument files are.

Elements are matched by local name (`{*}name`), so ISO Strict files need no special care.
"""

import io
import posixpath
import zlib
from collections.abc import Callable, Iterator
from typing import IO, NamedTuple
from urllib.parse import unquote
from zipfile import BadZipFile, ZipFile

from lxml import etree

from citewell_knowledge.parsers.marks import Run, marked

Element = etree._Element

_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".emf", ".wmf", ".svg")


class Relation(NamedTuple):
    kind: str  # The last segment of its type, such as "worksheet".
    part: str


class Container(ZipFile):
    def stream(self, part: str) -> IO[bytes]:
        # Part names ignore case, and some Windows programs write them with backslashes.
        if part not in self.NameToInfo:
            part = {n.replace("\\", "/").lower(): n for n in self.namelist()}[part.lower()]
        return self.open(part)

    def xml(self, part: str) -> Element:
        with self.stream(part) as stream:
            return parse_xml(stream.read())

    def elements(self, part: str, *names: str) -> Iterator[Element]:
        """Streams a large part: each element is complete, and is dropped after its turn."""
        tags = [f"{{*}}{name}" for name in names]
        with self.stream(part) as stream:
            for _, item in etree.iterparse(
                stream, tag=tags, resolve_entities=False, huge_tree=True
            ):
                yield item
                item.clear()
                while item.getprevious() is not None and (parent := item.getparent()) is not None:
                    del parent[0]

    def relations(self, part: str = "") -> dict[str, Relation]:
        """By id, the parts that a part (or the whole Office file) refers to."""
        folder, name = posixpath.split(part)
        try:
            listed = self.xml(posixpath.join(folder, "_rels", f"{name}.rels"))
        except KeyError:
            return {}
        return {
            item.get("Id", ""): Relation(
                posixpath.basename(item.get("Type", "")),
                posixpath.normpath(posixpath.join(folder, unquote(item.get("Target", "")))).lstrip(
                    "/"
                ),
            )
            for item in listed.iterchildren("{*}Relationship")
            if item.get("TargetMode") != "External"
        }

    def related(self, part: str, *kinds: str) -> list[str]:
        return [found.part for found in self.relations(part).values() if found.kind in kinds]

    def main_part(self) -> str:
        return self.related("", "officeDocument")[0]

    def rewritten(self, change: Callable[[str, bytes], bytes]) -> bytes:
        """A copy of the archive, with each part passed through `change` along with its name."""
        copy = io.BytesIO()
        with ZipFile(copy, "w") as target:
            for name in self.NameToInfo:
                try:
                    target.writestr(name, change(name, self.read(name)))
                except (BadZipFile, zlib.error):
                    if not name.lower().endswith(_PICTURES):  # A damaged picture costs no text.
                        raise
        return copy.getvalue()


def parse_xml(data: bytes) -> Element:
    return etree.fromstring(data, etree.XMLParser(resolve_entities=False, huge_tree=True))


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element | None, name: str, default: str = "") -> str:
    """By local name. One in a namespace wins, as `r:id` over `id`."""
    if element is None:
        return default
    found = (value for key, value in element.items() if key.endswith(f"}}{name}"))
    return next(found, element.get(name, default))


def is_on(switch: Element | None) -> bool:
    """For an Office property such as <strike/>, which is on unless its value says otherwise."""
    return switch is not None and attribute(switch, "val") not in ("0", "false", "off")


def paragraph_text(paragraph: Element, struck: bool = False) -> str:
    """The text of an Office paragraph or string, without text boxes and phonetic guides.

    `struck` applies to the runs that have no format of their own.
    """
    runs = []
    for element in paragraph.iter("{*}t", "{*}br", "{*}tab"):
        parent = element.getparent()
        is_own = next(element.iterancestors("{*}p"), paragraph) is paragraph
        if is_own and parent is not None and name_of(parent) != "rPh":
            text = {"t": element.text or "", "br": "\n", "tab": " "}[name_of(element)]
            own = next(parent.iterchildren("{*}rPr"), None)
            runs.append(Run(text, struck=struck) if own is None else _run(text, own))
    return marked(runs)


def _run(text: str, properties: Element) -> Run:
    """Slides give the format in attributes, and Word and Excel in elements."""
    raised = properties.get("baseline", "0")[:1] not in "-0"
    struck = properties.get("strike", "noStrike") != "noStrike"
    return Run(
        text,
        raised or attribute(properties.find("{*}vertAlign"), "val") == "superscript",
        struck or any(map(is_on, properties.iterchildren("{*}strike", "{*}dstrike"))),
    )
