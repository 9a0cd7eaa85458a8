"""Read the text of a page's picture, with the bundled models or with Tesseract."""

from collections.abc import Callable

from PIL import Image

from citewell_knowledge.parsers.ocr.reading import Reading
from citewell_knowledge.parsers.options import ParseOptions

_MOST_PIXELS = 25_000_000


def read_image(
    image: Image.Image, page: int, options: ParseOptions, alive: Callable[[], None]
) -> Reading:
    """`alive` is called now and then during the work."""
    scale = (_MOST_PIXELS / (image.width * image.height)) ** 0.5
    if scale < 1:
        image = image.resize((max(1, int(image.width * scale)), max(1, int(image.height * scale))))
    # Imported here, because a PDF with a text layer should not wait for OpenCV to load.
    from citewell_knowledge.parsers.ocr import bundled, rules, tesseract

    if options.tesseract_languages:
        reading = tesseract.read(image, page, options.tesseract_languages, alive)
    else:
        reading = bundled.read(image, page, alive)
    for frame in reading.frames[:1]:
        frame.rules = rules.find_rules(image, frame)
    return reading
