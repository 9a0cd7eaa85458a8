"""Small PDFs and scans for tests. Positions are points from the top left of a 600 × 800 page."""

from io import BytesIO

import pypdfium2
from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

WIDTH, HEIGHT = 600, 800
_FONTS = {"plain": "Helvetica", "bold": "Helvetica-Bold", "code": "Courier"}


def text(x, y, words, size=11, font="plain", turn="1 0 0 1"):
    return (
        f"BT /{font} {size} Tf {turn} {x} {HEIGHT - y} Tm <{words.encode('cp1252').hex()}> Tj ET\n"
    )


def lines(x, y, texts, size=11, font="plain"):
    return "".join(text(x, y + 1.3 * size * n, line, size, font) for n, line in enumerate(texts))


def rule(x0, y0, x1, y1):
    return f"0.6 w {x0} {HEIGHT - y0} m {x1} {HEIGHT - y1} l S\n"


def table(x, y, rows, width=130, ruled=False, bold_header=False):
    """A cell's text wraps at its line breaks."""
    drawn, top = "", y
    for index, row in enumerate(rows):
        font = "bold" if bold_header and not index else "plain"
        for column, cell in enumerate(row):
            drawn += lines(x + column * width + 4, y + 14, cell.splitlines(), 10, font)
        y += 7 + 13 * max(len(cell.splitlines()) for cell in row)
        drawn += rule(x, y, x + width * len(row), y) * ruled
    if ruled:
        drawn += rule(x, top, x + width * len(rows[0]), top)
        drawn += "".join(
            rule(x + n * width, top, x + n * width, y) for n in range(len(rows[0]) + 1)
        )
    return drawn


def dictionary(**entries):
    return DictionaryObject(
        {
            NameObject(f"/{key}"): NameObject(value) if type(value) is str else value
            for key, value in entries.items()
        }
    )


def writer(*pages):
    pdf = PdfWriter()
    fonts = {
        name: dictionary(
            Type="/Font", Subtype="/Type1", BaseFont=f"/{base}", Encoding="/WinAnsiEncoding"
        )
        for name, base in _FONTS.items()
    }
    for content in pages:
        page = pdf.add_blank_page(WIDTH, HEIGHT)
        page[NameObject("/Resources")] = dictionary(Font=dictionary(**fonts))
        stream = ContentStream(None, pdf)
        stream.set_data(content.encode())
        page.replace_contents(stream)
    return pdf


def save(folder, pdf):
    """`pdf` is a writer or one page's content. Stored originals have no extension."""
    path = folder / "original"
    (writer(pdf) if isinstance(pdf, str) else pdf).write(path)
    return path


def scan(content, scale=2):
    file = BytesIO()
    writer(content).write(file)
    with pypdfium2.PdfDocument(file) as pdf:
        return pdf[0].render(scale=scale).to_pil().convert("L")


def add_scan(pdf, image):
    file = BytesIO()
    image.save(file, "PDF", resolution=144, quality=90)
    pdf.append(file)
    return pdf


def ink(image):
    """Where the dark pixels are, in fractions of the image."""
    left, top, right, bottom = image.convert("L").point(lambda value: 255 * (value < 128)).getbbox()
    return left / image.width, top / image.height, right / image.width, bottom / image.height


def sides(box):
    return box.left, box.top, box.right, box.bottom
