"""A web site on a loopback socket, whose pages a test sets and changes."""

import hashlib
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def article(title, *paragraphs):
    body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return (
        f"<html><head><title>{title}</title></head>"
        f"<body><main><h1>{title}</h1>{body}</main></body></html>"
    )


class Website(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answers = {}
        self.requests = []  # (path, headers)
        self.statuses = []
        self.connections = 0
        self.closing = threading.Event()

    def url(self, path="/", host="127.0.0.1", scheme="http"):
        return f"{scheme}://{host}:{self.server_port}{path}"

    def serve(self, path, body="", status=200, content_type="text/html", **headers):
        """Answers conditional requests as a static file server does. Returns the address."""
        content = body.encode() if isinstance(body, str) else body
        etag = f'"{hashlib.sha256(content).hexdigest()[:16]}"'
        sent = {"Content-Type": content_type, "Content-Length": len(content), "ETag": etag}
        sent |= {name.replace("_", "-"): value for name, value in headers.items()}

        def answer(request):
            unchanged = status == 200 and request.headers["If-None-Match"] == etag
            self.statuses.append(304 if unchanged else status)
            request.send_response(304 if unchanged else status)
            for name, value in sent.items():
                request.send_header(name, value)
            request.end_headers()
            request.wfile.write(b"" if unchanged else content)

        self.answers[path] = answer
        return self.url(path)

    def drip(self, path, opening=b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n"):
        """Sends a byte now and then, for ever."""

        def answer(request):
            request.wfile.write(opening)
            while not self.closing.wait(0.1):
                request.wfile.write(b"a")

        self.answers[path] = answer
        return self.url(path)

    def verify_request(self, request, client_address):
        self.connections += 1
        return True


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        with suppress(OSError):
            self.server.answers.get(self.path, lambda request: request.send_error(404))(self)

    def log_message(self, *_):
        pass


@contextmanager
def website(tls=None):
    with Website() as site:
        if tls:
            site.socket = tls.wrap_socket(site.socket, server_side=True)
        threading.Thread(target=site.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield site
        finally:
            site.closing.set()
            site.shutdown()


RULES = [f"Rule {n}: visitors sign the book at the harbour office on arrival." for n in range(8)]


def ferry(hour="nine"):
    return article("Ferry times", f"The ferry leaves at {hour} every morning.", *RULES)
