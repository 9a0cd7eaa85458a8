"""Processor time and peak memory of parsing and chunking, file by file.

    python benchmarks/formats.py FILE...
    python benchmarks/formats.py --rows 30000 --rows 300000

`--rows` writes a workbook of that many rows first. Time per row should not grow with the size.
"""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from citewell_knowledge.chunker import chunk_document
from citewell_knowledge.embedders import load_window
from citewell_knowledge.embedders.base import EmbedderSpec
from citewell_knowledge.parsers import parse
from citewell_knowledge.parsers.options import ParseOptions


def write_workbook(path: Path, rows: int) -> Path:
    from openpyxl import Workbook

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Orders")
    sheet.append(["Order", "Customer", "City", "Product", "Date", "Quantity", "Price", "Note"])
    for n in range(rows):
        day = date(2024, 1, 1) + timedelta(days=n % 900)
        names = [f"Customer {n * 7 % 50_000}", f"City {n % 300}", f"Product {n % 977}"]
        sheet.append([n, *names, day, n % 17, round(n * 1.37 % 9999, 2), "Delivered on time"])
    workbook.save(path)
    return path


def measure(path: Path) -> str:
    window = load_window(EmbedderSpec())
    start = time.process_time()
    document = parse(path, path.name, ParseOptions(ocr=False))
    parsed = time.process_time()
    chunks = chunk_document(document, window)
    chunked = time.process_time()
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return (
        f"{path.name}: parse {parsed - start:.1f} s, chunk {chunked - parsed:.1f} s, "
        f"{len(chunks):,} chunks, peak {megabytes:,} MB"
    )


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("files", nargs="*", type=Path)
    arguments.add_argument("--rows", action="append", type=int, default=[])
    given = arguments.parse_args()
    with TemporaryDirectory() as folder:
        workbooks = [write_workbook(Path(folder, f"{n}-rows.xlsx"), n) for n in given.rows]
        # A process per file, so that each peak is that file's own.
        with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
            for line in pool.map(measure, [*given.files, *workbooks]):
                print(line, flush=True)


if __name__ == "__main__":
    main()
