"""Builds the web app when its sources have changed. Needs npm, and no Python package."""

import hashlib
import shutil
import subprocess
from pathlib import Path

WEB = Path(__file__).resolve().parent
PACKAGED = WEB.parent / "api" / "citewell_api" / "web_app"
_GENERATED_TYPES = WEB / "src" / "api" / "schema.d.ts"
_LOCK = WEB / "package-lock.json"


def fingerprint() -> str:
    """Changes whenever a file that goes into the build does."""
    digest = hashlib.sha256()
    for path in [_LOCK, WEB / "index.html", WEB / "vite.config.ts", *sorted(WEB.glob("src/**/*"))]:
        if path.is_file() and path != _GENERATED_TYPES:
            digest.update(path.relative_to(WEB).as_posix().encode() + path.read_bytes())
    return digest.hexdigest()[:16]


def build(folder: Path) -> None:
    stamp, wanted = folder / "fingerprint", fingerprint()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    _install_packages()
    _npm("run", "build", "--", "--outDir", str(folder), "--emptyOutDir", "--logLevel", "warn")
    stamp.write_text(wanted)


def _install_packages() -> None:
    # npm writes this file last, whenever it changes node_modules.
    installed = WEB / "node_modules" / ".package-lock.json"
    if not installed.exists() or installed.stat().st_mtime < _LOCK.stat().st_mtime:
        _npm("ci")


def _npm(*arguments: str) -> None:
    subprocess.run([shutil.which("npm") or "npm", *arguments], cwd=WEB, check=True)


if __name__ == "__main__":
    build(PACKAGED)
