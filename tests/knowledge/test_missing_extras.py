import sys

import pytest

from citewell_knowledge.embedders.pytorch import load_model
from citewell_knowledge.errors import KnowledgeError
from citewell_knowledge.parsers import parse
from citewell_knowledge.parsers.options import ParseOptions


def test_a_model_without_its_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(KnowledgeError, match=r"constraints.txt '\.\[models\]'"):
        load_model("SentenceTransformer", "any")


def test_azure_without_its_extra_says_how_to_install_it(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "citewell_knowledge.parsers.azure", None)
    (file := tmp_path / "scan.pdf").write_bytes(b"%PDF-1.4")
    options = ParseOptions(azure_endpoint="http://127.0.0.1", azure_key="key")
    with pytest.raises(KnowledgeError, match=r"constraints.txt '\.\[azure\]'"):
        parse(file, file.name, options)
