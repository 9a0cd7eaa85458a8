from pathlib import Path

from citewell_core.sources.paths import ingest_path
from support.serving import citewell

HALF_SCANNED = Path(__file__).parents[1] / "knowledge/cases/files/r15_text_then_scan.pdf"


def test_pages_skipped_without_ocr_are_read_once_it_is_on(home, as_admin):
    assert "OCR is off" in citewell(home, "ingest", HALF_SCANNED, CITEWELL_OCR="false").stderr
    with as_admin() as ctx:
        assert ingest_path(ctx, "default", HALF_SCANNED).number == 2
