import json

from support.reading import SAMPLES, chunks_of, read
from support.serving import citewell


def test_prints_markdown_and_stores_nothing(home):
    plain = citewell(home, "parse", SAMPLES / "boats.docx", LC_ALL="C", PYTHONUTF8="0")
    assert (plain.returncode, plain.stderr) == (0, "")
    assert plain.stdout.startswith("# Boat hire\n\nCanoes are lent for three hours, café included.")
    assert "Lakeside" not in plain.stdout
    assert "Lakeside" in citewell(home, "parse", SAMPLES / "boats.docx", "--keep-margins").stdout
    assert not home.exists()


def test_refused_files_get_a_line_each_and_the_rest_go_on(home, tmp_path):
    empty, namesake, out = tmp_path / "empty.txt", tmp_path / "rents.xlsx", tmp_path / "new" / "out"
    empty.touch()
    namesake.write_bytes((SAMPLES / "rents.xlsx").read_bytes())
    files = [empty, tmp_path / "gone.pdf", SAMPLES / "rents.xlsx", namesake, SAMPLES / "rents.xlsx"]
    result = citewell(home, "parse", *files, "--out", out)

    assert (result.returncode, result.stdout) == (1, "")
    reasons = ["is empty", "No such file", "warning: The hidden sheet", "would replace"]
    for line, path, reason in zip(result.stderr.splitlines(), files[:4], reasons, strict=True):
        assert line.startswith(f"{path}: ")
        assert reason in line
    assert sorted(path.name for path in out.iterdir()) == ["rents.xlsx.json", "rents.xlsx.md"]
    [chunk] = chunks_of(read(namesake))
    position = {"section": "Rents > Rent roll", "sheet": "Rents", "rows": [4, 5]}
    assert json.loads((out / "rents.xlsx.json").read_bytes()) == {
        "chunks": [{"text": chunk.text, "metadata": {"filename": "rents.xlsx", **position}}]
    }
    assert not home.exists()
