"""Runs the code of a released commit, with today's interpreter and libraries."""

import os
import subprocess
import sys
import tarfile
import tomllib
from io import BytesIO
from pathlib import Path

import pytest

RELEASES = {
    "0.1.0": "cd814b267a5835766c5a0be16c0818e2d58a0a87",
}
"""Each version's commit. Every release adds a line, and none is ever removed."""

_CHECKOUT = Path(__file__).parents[2]
_PRINT_ORIGINS = """
import sys
from importlib.util import find_spec
for package in sys.argv[1:]:
    print(find_spec(package).origin)
"""


def unpack(version, folder):
    """Returns the environment in which the `citewell` command is that release."""
    commit = RELEASES[version]
    if _git("cat-file", "-e", f"{commit}^{{commit}}").returncode:
        pytest.skip(f"this checkout lacks commit {commit[:7]}, which is release {version}")
    archive = _git("archive", commit)
    assert archive.returncode == 0, archive.stderr
    with tarfile.open(fileobj=BytesIO(archive.stdout)) as tar:
        tar.extractall(folder, filter="data")

    pyproject = tomllib.loads((folder / "pyproject.toml").read_text())
    _write_metadata(folder, pyproject["project"])
    wheel = pyproject["tool"]["hatch"]["build"]["targets"]["wheel"]
    packages = [folder / package for package in wheel["packages"]]
    roots = [folder, *(package.parent for package in packages)]
    environment = {"PYTHONPATH": os.pathsep.join(map(str, roots))}

    # Today's packages are installed under the same names, and must not be the ones imported.
    origins = subprocess.check_output(
        [sys.executable, "-c", _PRINT_ORIGINS, *(package.name for package in packages)],
        env=os.environ | environment,
        text=True,
    )
    assert origins.splitlines() == [str(package / "__init__.py") for package in packages]
    return environment


def _git(*arguments):
    return subprocess.run(["git", *arguments], cwd=_CHECKOUT, capture_output=True)


def _write_metadata(folder, project):
    """Gives the release its own entry points, in place of those of today's installed package."""
    metadata = folder / f"citewell-{project['version']}.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text(f"Name: citewell\nVersion: {project['version']}\n")
    lines = []
    for group, entries in project.get("entry-points", {}).items():
        lines += [f"[{group}]", *(f"{name} = {target}" for name, target in entries.items())]
    (metadata / "entry_points.txt").write_text("\n".join(lines))
