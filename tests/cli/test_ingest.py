import json

from support.model_server import model_server
from support.serving import citewell


def test_a_folder_is_ingested_and_kept_current(home, tmp_path, client):
    folder = tmp_path / "docs"
    for name, text in {
        "a/notes.txt": "Otters swim in the river.",
        "b/notes.txt": "Badgers dig in the wood.",
        "broken.pdf": "not a PDF",
        "~$lock.docx": "",
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)

    with model_server() as models:
        first = citewell(home, "ingest", folder, tmp_path / "missing.txt", **models.as_chat_model)
    assert first.returncode == 1
    assert first.stdout.startswith("2 ingested, 0 unchanged, 1 skipped, 2 failed")
    assert "broken.pdf: The document could not be parsed" in first.stderr
    assert "missing.txt: There is no such file" in first.stderr
    assert len(first.stderr.splitlines()) == 3
    listed = client.get("/project/default/knowledgeSpecifications").json()
    assert [source["description"] for source in listed] == [models.description["description"]] * 2

    (folder / "broken.pdf").unlink()
    (folder / "a/notes.txt").write_text("Otters dive for mussels.")
    second = citewell(home, "ingest", folder)
    assert (second.returncode, second.stdout[:24]) == (0, "1 ingested, 1 unchanged,")

    assert citewell(home, "reindex").stdout.startswith("Indexed 2 source(s)")
    hits = json.loads(citewell(home, "search", "otters", "--json").stdout)["hits"]
    assert [hit["text"] for hit in hits] == ["Otters dive for mussels.", "Badgers dig in the wood."]


def test_a_hang_outside_the_parser_ends_as_a_failure(home, tmp_path):
    (tmp_path / "a.txt").write_text("Otters swim in the river.")
    with model_server() as models:
        models.gate.clear()
        settings = {**models.as_embedder, "CITEWELL_STALL_SECONDS": "3"}
        result = citewell(home, "ingest", tmp_path / "a.txt", **settings)
    assert result.returncode == 1
    assert "given up after 3 tries. Its worker died or hung" in result.stderr
