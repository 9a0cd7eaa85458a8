"""Text in OpenDocument files, where only a named style says how it looks."""

from collections.abc import Iterator

from citewell_knowledge.parsers.containers import Container, Element, attribute, name_of
from citewell_knowledge.parsers.decoding import one_line
from citewell_knowledge.parsers.marks import Run, marked

Look = dict[str, bool]
"""Any of "raised", "struck" and "hidden". What it lacks comes from the text around it."""

_COMMENT_DATE = "{http://purl.org/dc/elements/1.1/}date"
_GAPS = ("p", "h", "s", "tab", "line-break")
_ABOUT_TEXT = ("annotation", "creator", "creator-initials", "sender-initials", "date-string")


class Styles:
    """Starts with the file's shared styles. A reader adds those that it meets in the content."""

    def __init__(self, container: Container) -> None:
        self._looks: dict[str, Look] = {}
        if "styles.xml" in container.namelist():
            for style in container.elements("styles.xml", "style"):
                self.add(style)

    def add(self, style: Element) -> None:
        look = dict(self.named(attribute(style, "parent-style-name")))
        properties = style.find("{*}text-properties")
        if position := attribute(properties, "text-position"):
            look["raised"] = not position.startswith(("sub", "-", "0"))
        lines = {attribute(properties, f"text-line-through-{key}") for key in ("style", "type")}
        if lines != {""}:
            look["struck"] = "none" not in lines
        if display := attribute(properties, "display"):
            look["hidden"] = display == "none"
        self._looks[attribute(style, "name")] = look

    def named(self, name: str) -> Look:
        return self._looks.get(name, {})

    def look(self, element: Element, around: Look) -> Look:
        return around | self.named(attribute(element, "style-name"))

    def text(self, *elements: Element, style: str = "") -> str:
        """What shows of the elements, in one line and without the comments on them."""
        around = self.named(style)
        return one_line(" ".join(marked(self._runs(element, around)) for element in elements))

    def _runs(self, element: Element, around: Look) -> Iterator[Run]:
        look = self.look(element, around)

        def run(text: str | None) -> Run:
            shown = "" if look.get("hidden") else text or ""
            return Run(shown, look.get("raised", False), look.get("struck", False))

        yield run(element.text)
        for child in element:
            name = name_of(child)
            if name not in _ABOUT_TEXT and child.tag != _COMMENT_DATE:
                yield from self._runs(child, look)
            yield run(" " * (name in _GAPS) + (child.tail or ""))
