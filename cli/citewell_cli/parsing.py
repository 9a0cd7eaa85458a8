"""The work of `citewell parse`: ingestion's own parser and chunker, without a data folder."""

import json
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import typer

from citewell_core.settings import Settings
from citewell_knowledge.chunker import chunk_document
from citewell_knowledge.cores import usable_cores
from citewell_knowledge.document import Document
from citewell_knowledge.embedders import load_window
from citewell_knowledge.errors import KnowledgeError, UnreadableDocument
from citewell_knowledge.markdown import to_markdown
from citewell_knowledge.metadata import chunk_metadata
from citewell_knowledge.parsers.isolation import IsolatedParser

_Output = Callable[[Path, Document], None]


def parse_files(files: Sequence[Path], out: Path | None, keep_margins: bool) -> bool:
    """Whether every file could be read. Files are parsed side by side, and reported in order."""
    settings = Settings()
    output = _writer(out, settings, keep_margins) if out else _printer(keep_margins)
    paths = list(dict.fromkeys(files))
    # Letter case is ignored, as some file systems do.
    first_of_name = {path.name.casefold(): path for path in reversed(paths)}
    all_read = True
    with ThreadPoolExecutor(usable_cores()) as pool, IsolatedParser() as parser:

        def read(path: Path) -> Document:
            path.open("rb").close()  # For the system's own words on a missing file or a folder.
            if out and (first := first_of_name[path.name.casefold()]) != path:
                raise UnreadableDocument(
                    f"Its output would replace that of {first}. Parse it into another folder."
                )
            return parser.parse(path, path.name, settings.parse_options)

        pending = {path: pool.submit(read, path) for path in paths}
        try:
            for path in paths:
                all_read &= _deliver(path, pending.pop(path).result, output)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
    return all_read


def _deliver(path: Path, result: Callable[[], Document], output: _Output) -> bool:
    try:
        document = result()
        output(path, document)
    except BrokenPipeError:
        raise
    except (KnowledgeError, OSError) as error:
        typer.echo(f"{path}: {getattr(error, 'strerror', None) or error}", err=True)
        return False
    for warning in document.warnings:
        typer.echo(f"{path}: warning: {warning}", err=True)
    return True


def _printer(keep_margins: bool) -> _Output:
    def show(_: Path, document: Document) -> None:
        sys.stdout.buffer.write(f"{to_markdown(document, keep_margins)}\n".encode(errors="replace"))
        sys.stdout.flush()

    return show


def _writer(folder: Path, settings: Settings, keep_margins: bool) -> _Output:
    window = load_window(settings.embedder_spec)

    def write(path: Path, document: Document) -> None:
        chunks = [
            {"text": chunk.text, "metadata": {"filename": path.name, **chunk_metadata(chunk)}}
            for chunk in chunk_document(
                document, window, settings.max_chunk_characters, keep_margins
            )
        ]
        texts = {
            "md": to_markdown(document, keep_margins),
            "json": json.dumps({"chunks": chunks}, ensure_ascii=False, indent=1),
        }
        folder.mkdir(parents=True, exist_ok=True)
        for extension, text in texts.items():
            (folder / f"{path.name}.{extension}").write_bytes(text.encode(errors="replace"))

    return write
