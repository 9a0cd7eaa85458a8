"""A data folder on a real, small disk that something else keeps filling."""

import shutil
import subprocess
from contextlib import suppress

import pytest

from citewell_core.ingestion.failures import DISK_FULL
from citewell_core.ingestion.reserve import RESERVE_BYTES, keep_reserve
from support.needs import need
from support.serving import citewell, serving
from support.waiting import wait_for

PROJECT = "/project/default"


@pytest.fixture
def disk(tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", folder]
    need(subprocess.run(mount, capture_output=True).returncode == 0, "the right to mount a tmpfs")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk):
    with suppress(OSError), (disk / "filler").open("ab", buffering=0) as filler:
        while True:
            filler.write(bytes(2**16))


@pytest.fixture
def refs(upload, ingest_pending):
    refs = [upload(f"{name}.txt", f"All about {name}.") for name in ("otters", "boats")]
    ingest_pending()
    return refs


@pytest.fixture
def stopped(disk, home, installation, refs):
    """The data folder of a stopped server, on that disk."""
    installation.close()
    return shutil.copytree(home, disk / "home", ignore=shutil.ignore_patterns("run"))


def test_with_no_reserve_left_commands_name_the_disk_and_a_backup_works(disk, stopped, tmp_path):
    fill(disk)

    served = citewell(stopped, "serve", "--only=api", "--port=0")
    assert (served.returncode, served.stderr) == (1, f"citewell: {DISK_FULL}\n")
    assert "FAIL  data folder      The disk is full." in citewell(stopped, "doctor").stdout
    assert f"The disk of {disk} is full" in citewell(stopped, "backup", disk / "b.tgz").stderr
    assert "Backed up 2 source(s)" in citewell(stopped, "backup", tmp_path / "b.tgz").stdout


def test_the_reserve_lets_a_server_start_and_delete_and_then_comes_back(disk, stopped, refs):
    keep_reserve(stopped)
    fill(disk)
    with serving(stopped, only=("api", "workers")) as server, server.client() as client:
        file = {"file": ("kites.txt", "All about kites.")}
        assert client.post(f"{PROJECT}/knowledgeSpecifications/file", files=file).status_code == 507

        fill(disk)
        deleted = client.delete(f"{PROJECT}/knowledgeSpecification/{refs[0]}?permanently=true")
        assert deleted.status_code == 204
        wait_for(lambda: not (stopped / "files" / refs[0]).exists())
        [hit] = client.post(f"{PROJECT}/search", json={"query": "about"}).json()["hits"]
        assert "boats" in hit["text"]

        (disk / "filler").unlink()
        wait_for(lambda: (stopped / "reserve").stat().st_size == RESERVE_BYTES)
