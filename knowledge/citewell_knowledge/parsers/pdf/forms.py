"""What people typed onto a page: filled form fields and text boxes, which are not page text."""

import textwrap
from collections.abc import Iterator
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from citewell_knowledge.parsers.layout.model import Frame, Rect, Style, Word
from citewell_knowledge.parsers.pdf.geometry import display_matrix, spanned
from citewell_knowledge.parsers.pdf.strings import read_string

_HIDDEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD = pdfium.FPDF_FORMFLAG_TEXT_PASSWORD
_TICKED = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_TYPED = (
    pdfium.FPDF_FORMFIELD_TEXTFIELD,
    pdfium.FPDF_FORMFIELD_COMBOBOX,
    pdfium.FPDF_FORMFIELD_LISTBOX,
)


def annotations(page: pypdfium2.PdfPage) -> Iterator[Any]:
    """Each is valid until the next is asked for."""
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        try:
            yield annotation
        finally:
            pdfium.FPDFPage_CloseAnnot(annotation)


def read_entries(page: pypdfium2.PdfPage) -> Iterator[tuple[str, Rect]]:
    """Each entry's text, and its place on the displayed page."""
    for annotation in annotations(page):
        if text := _entry(annotation, page.formenv).strip():
            area, matrix = pdfium.FS_RECTF(), display_matrix(page)
            pdfium.FPDFAnnot_GetRect(annotation, area)
            corners = matrix.on_point(area.left, area.top), matrix.on_point(area.right, area.bottom)
            yield text, spanned(*corners)


def _entry(annotation: Any, form: Any) -> str:
    kind = pdfium.FPDFAnnot_GetSubtype(annotation)
    if (
        kind not in (pdfium.FPDF_ANNOT_FREETEXT, pdfium.FPDF_ANNOT_WIDGET)
        or pdfium.FPDFAnnot_GetFlags(annotation) & _HIDDEN
    ):
        return ""
    if kind == pdfium.FPDF_ANNOT_FREETEXT:
        return read_string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents")
    if form is None:  # Merging files often loses the form and keeps its fields.
        return read_string(pdfium.FPDFAnnot_GetStringValue, annotation, b"V")
    field = pdfium.FPDFAnnot_GetFormFieldType(form, annotation)
    if field in _TICKED:
        return "☒" if pdfium.FPDFAnnot_IsChecked(form, annotation) else "☐"
    if field in _TYPED and not pdfium.FPDFAnnot_GetFormFieldFlags(form, annotation) & _PASSWORD:
        chosen = [
            read_string(pdfium.FPDFAnnot_GetOptionLabel, form, annotation, option)
            for option in range(pdfium.FPDFAnnot_GetOptionCount(form, annotation))
            if pdfium.FPDFAnnot_IsOptionSelected(form, annotation, option)
        ]
        return ", ".join(chosen) or read_string(
            pdfium.FPDFAnnot_GetFormFieldValue, form, annotation
        )
    return ""


def place_entry(frame: Frame, text: str, shown: Rect) -> None:
    """Write the entry into the frame, next to the nearest word, which is usually its label."""
    left, top, right, bottom = frame.upright_rect(shown)

    def distance(index: int) -> float:
        word = frame.words[index]
        beside = top < word.baseline - 0.3 * word.style.size < bottom
        return (
            abs(left - word.right)
            + 5 * abs(top - word.baseline) * (not beside)
            + 1000 * (word.left > left)
        )

    nearest = min(range(len(frame.words)), key=distance, default=-1)
    label = frame.words[nearest] if frame.words else None
    size = label.style.size if label else 10
    per_line = max(10, int((right - left) / (0.5 * size)))
    lines = (
        textwrap.wrap(text, per_line, break_long_words=False)
        if bottom - top > 2.5 * size
        else [" ".join(text.split())]
    )
    first = label.baseline if label and top < label.baseline < bottom + 2 else top + size
    step = max(min(1.2 * size, (bottom - first) / max(1, len(lines) - 1)), 0.6 * size)
    frame.words[nearest + 1 : nearest + 1] = [
        Word(
            line,
            left,
            min(right, left + 0.5 * size * len(line)),
            first + index * step,
            Style(size, font=label.style.font if label else ""),
        )
        for index, line in enumerate(lines)
    ]
