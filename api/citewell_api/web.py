"""Serves the built web app at every address that no route answers."""

import secrets
from pathlib import Path

from anyio import Path as AsyncPath
from fastapi import FastAPI, HTTPException
from starlette.datastructures import Headers
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send

from citewell_core.settings import EnvironmentSettings

_NONCE_PLACEHOLDER = "CITEWELL_NONCE"  # See html.cspNonce in web/vite.config.ts.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{nonce}'; "
    "img-src 'self' data:; font-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_NOT_BUILT = "The web app is not built. Run `python web/builder.py` in the repository."


class WebSettings(EnvironmentSettings):
    web_app_folder: Path = Path(__file__).parent / "web_app"


def serve_web_app(app: FastAPI) -> None:
    """Pages get the app's one document, since the browser does the routing."""
    folder = WebSettings().web_app_folder
    assets = GZipMiddleware(_Assets(directory=folder, check_dir=False), compresslevel=5)
    not_found = app.router.default

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        path = scope["path"]
        if scope.get("method") not in ("GET", "HEAD") or path.startswith("/api/"):
            await not_found(scope, receive, send)
        elif path.startswith("/assets/") and folder.is_dir():
            await assets(scope, receive, send)
        elif path == "/" or "text/html" in Headers(scope=scope).get("accept", ""):
            await (await _document(folder))(scope, receive, send)
        else:
            await not_found(scope, receive, send)

    app.router.default = answer


class _Assets(StaticFiles):
    """Files whose names hold a hash of their content, so that they can be cached for ever."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        if Path(path).parts[:1] != ("assets",):
            raise HTTPException(404)
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
        response.headers["X-Content-Type-Options"] = "nosniff"
        return response


async def _document(folder: Path) -> Response:
    try:
        html = await AsyncPath(folder / "index.html").read_text(encoding="utf-8")
    except FileNotFoundError:
        return PlainTextResponse(_NOT_BUILT, 503)
    nonce = secrets.token_urlsafe(16)
    headers = {
        "Content-Security-Policy": _POLICY.format(nonce=nonce),
        "Cache-Control": "no-store",
        # Addresses can hold one-time links.
        "Referrer-Policy": "same-origin",
        "X-Content-Type-Options": "nosniff",
    }
    return HTMLResponse(html.replace(_NONCE_PLACEHOLDER, nonce), headers=headers)
