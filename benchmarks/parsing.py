"""Speed and memory of reading PDFs and scans.

    python benchmarks/parsing.py text FOLDER...   pages a second, beside liteparse
    python benchmarks/parsing.py ocr FOLDER       seconds a page and word recall, beside Tesseract
    python benchmarks/parsing.py memory FILE      peak memory with FILE repeated to 1,600 pages

For the quality of layout, write Markdown with `citewell parse --keep-margins` and run score.py.
"""

import argparse
import os
import re
import resource
import sys
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pypdfium2

from citewell_knowledge.errors import UnreadableDocument
from citewell_knowledge.markdown import to_markdown
from citewell_knowledge.parsers import parse
from citewell_knowledge.parsers.isolation import IsolatedParser
from citewell_knowledge.parsers.options import MEGABYTE, ParseOptions

TEXT_ONLY = ParseOptions(ocr=False)


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """Seconds on the clock and on the processor, counting child processes that have ended."""
    clock, processor = time.perf_counter(), sum(os.times()[:4])
    work()
    return time.perf_counter() - clock, sum(os.times()[:4]) - processor


def pdfs(folders: list[Path]) -> list[Path]:
    return [path for folder in folders for path in sorted(folder.glob("*.pdf"))]


def text(folders: list[Path]) -> None:
    from liteparse import LiteParse

    files, pages = [], 0
    for path in pdfs(folders):
        try:
            pages += parse(path, path.name, TEXT_ONLY).page_count or 0
            files.append(path)
        except UnreadableDocument:
            print(f"{path.name} has no text layer and is left out")

    def isolated() -> None:
        with IsolatedParser() as parser:
            for path in files:
                parser.parse(path, path.name, TEXT_ONLY)

    peer = LiteParse(ocr_enabled=False, quiet=True, extract_blocks=True, max_pages=10_000)
    for name, work in {
        "liteparse": lambda: sum(peer.parse(path).total_pages for path in files),
        "Citewell, in process": lambda: [parse(path, path.name, TEXT_ONLY).title for path in files],
        "Citewell, isolated": isolated,
    }.items():
        clock, processor = timed(work)
        print(f"{name}: {pages} pages, {pages / clock:.0f} a second, {processor:.2f} s of CPU")


def words(content: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", content.casefold()))


def read_scans(scans: list[Path], options: ParseOptions, found: list[Counter[str]]) -> None:
    found += [words(to_markdown(parse(scan, scan.name, options), True)) for scan in scans]


def ocr(folders: list[Path]) -> None:
    """Renders the first page of every tenth file at 200 dpi; its text layer is the truth."""
    with TemporaryDirectory() as folder:
        scans, truths = [], []
        for path in pdfs(folders)[::10]:
            with pypdfium2.PdfDocument(path) as pdf:
                truths.append(words(pdf[0].get_textpage().get_text_range().replace("\ufffe", "")))
                scans.append(Path(folder) / f"{path.stem}.png")
                pdf[0].render(scale=200 / 72).to_pil().save(scans[-1])
        for name, languages in (("bundled", None), ("Tesseract", "eng")):
            options = ParseOptions(tesseract_languages=languages)
            read_scans(scans[:1], options, [])  # Loads the models.
            found: list[Counter[str]] = []
            clock, processor = timed(partial(read_scans, scans, options, found))
            right = sum((truth & read).total() for truth, read in zip(truths, found, strict=True))
            print(
                f"{name}: {clock / len(scans):.2f} s a page, "
                f"{processor / len(scans):.2f} s of CPU, "
                f"word recall {right / sum(truth.total() for truth in truths):.3f}"
            )


def memory(files: list[Path], pages: int = 1600) -> None:
    with TemporaryDirectory() as folder, IsolatedParser() as parser:
        path = Path(folder) / "long.pdf"
        path.write_bytes(b"%")
        # A child's peak starts at its parent's size, so it is started before the file is built.
        parser.parse(path, "warm.txt", TEXT_ONLY)
        with pypdfium2.PdfDocument.new() as long, pypdfium2.PdfDocument(files[0]) as source:
            while len(long) < pages:
                long.import_pages(source, list(range(min(len(source), pages - len(long)))))
            long.save(path)
        clock, _ = timed(lambda: parser.parse(path, path.name, TEXT_ONLY))
        size = path.stat().st_size
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )
    print(f"{pages} pages, {size / MEGABYTE:.0f} MB: {clock:.1f} s, peak {peak / MEGABYTE:.0f} MB")


if __name__ == "__main__":
    topics = {"text": text, "ocr": ocr, "memory": memory}
    arguments = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    arguments.add_argument("topic", choices=topics)
    arguments.add_argument("paths", type=Path, nargs="+")
    chosen = arguments.parse_args()
    topics[chosen.topic](chosen.paths)
