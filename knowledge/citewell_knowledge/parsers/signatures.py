"""Tells what a file really is, since exports are often named after the program that opens them."""

import re
from pathlib import Path

_ZIP, OLE, _RTF, _PDF = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf", b"%PDF-"
_OFFICE = (
    ".doc",
    ".docx",
    ".odt",
    ".rtf",
    ".ppt",
    ".pptx",
    ".odp",
    ".xls",
    ".xlsx",
    ".xlsm",
    ".ods",
)
_SHEETS = (".xls", ".xlsx")
_HTML = re.compile(
    rb"\s*(<\?xml[^>]*>\s*)?<(!doctype html|!--|html|head|meta|body|table|div|style)"
)
_MIME = re.compile(rb"^mime-version:", re.MULTILINE)
_SEPARATED_LINE = re.compile(rb"^.*[\t,;].*$", re.MULTILINE)
SPREADSHEET_XML = b"urn:schemas-microsoft-com:office:spreadsheet"


def head_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4096)


def true_extension(path: Path, extension: str) -> str:
    """The extension whose parser fits the content; the given one if nothing says otherwise."""
    if extension not in (*_OFFICE, ".csv", ".tsv", ".txt"):
        return extension
    head = head_of(path)
    if head.startswith(_PDF):
        return ".pdf"
    if head.startswith((_ZIP, OLE, _RTF)):
        import anydoc

        found = anydoc.format_from_bytes(path.read_bytes())
        return f".{found}" if found else extension
    return _text_extension(head, extension) if extension in _OFFICE else extension


def _text_extension(head: bytes, extension: str) -> str:
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        head = head.decode("utf-16", "ignore").encode()
    head = head.removeprefix(b"\xef\xbb\xbf").lower()
    if b"\x00" in head or (b"<workbook" in head and SPREADSHEET_XML in head):
        return extension
    if _HTML.match(head):
        return ".html"
    if _MIME.search(head):  # Word's "single file web page", which wikis export as .doc.
        return ".eml"
    if extension in _SHEETS and len(_SEPARATED_LINE.findall(head)) > 1:
        return ".csv"
    return extension
