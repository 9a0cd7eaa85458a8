"""Times each GET route, the main writes, the reading tools and the pages, at two sizes.

    python benchmarks/routes.py QA_SET [--sizes 1 10] [--rows 15] [--no-pages]

history.py says what a team of size 1 has. Each call is made as an ordinary editor or, where that
is refused, as the administrator. Its time is the best of three, beside the number of SQL statements
that it ran. A page's time lasts from opening its address until nothing is loading. Calls that wait
for a model, another server or the workers are left out. It exits with 1 if a call fails.
"""

import argparse
import gc
import re
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import anyio.from_thread
import httpx2
from history import EDITOR, SOURCES, History
from running import citewell
from seeding import Corpus, add_sources, open_installation
from sqlalchemy import event, select

from citewell_api.credentials import SESSION_COOKIE
from citewell_api.server import configure_server
from citewell_api.web import WebSettings
from citewell_assistant.calls import Requester
from citewell_assistant.dispatcher import Dispatcher
from citewell_assistant.registry import registry
from citewell_core.context import acting_as
from citewell_core.ingestion.records import Revision
from citewell_core.installation import Installation
from citewell_core.people import sessions
from citewell_core.people.actor import user_id_of
from citewell_core.people.records import User
from citewell_core.people.tokens import issue_token

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))

from support import pdfs  # noqa: E402
from support.browser import settle  # noqa: E402

REPEATS, PDF_PAGES = 3, 5
P = "/api/v1/project/default"
# Each of these needs a sign-in elsewhere, a waiting write, a provider or a fetched page.
UNTIMED = re.compile(r"/oidc/|/confirm|/ai/providers/\{|/url/\{|/welcome|/setup|/join|/sign-in")
QUERIES = {
    "resolve_references": {"text": "No source is named here."},
    "get_latest_test_run": {"agent": "agent0"},
    "suggest_test_question": {"message": "answer0"},
}


class Cost(NamedTuple):
    milliseconds: float
    statements: int


class Team:
    """An installation of one size, with its API served from a thread of this process."""

    def __init__(self, installation: Installation, corpus: Corpus, size: int) -> None:
        self.installation, self.question, self.statements = installation, corpus.questions[0], 0
        self.costs: dict[str, Cost] = {}
        self.failures: list[str] = []
        pdf = installation.settings.home.with_name("manual.pdf")
        texts = (corpus.text().encode("ascii", "ignore").decode() for _ in range(PDF_PAGES * size))
        pdfs.writer(*(pdfs.lines(40, 60, text.splitlines(), 6) for text in texts)).write(pdf)
        citewell(installation.settings.home, "ingest", pdf).wait()
        with installation.transaction() as db:
            revision, self.users = db.scalars(select(Revision)).one(), [EDITOR]
            self.users.append(user_id_of(db, "admin"))
        self.refs = add_sources(installation, corpus, SOURCES * size, chunks=2)
        with installation.transaction() as db:
            History(db, corpus, self.refs, size).write()
        self.ids = {"project": "default", "ref": revision.source_ref, "ingestion": revision.id}
        self.ids |= {"number": 1, "page": 1, "menu": "knowledge", "model": "a0"}
        event.listen(installation.engine, "before_cursor_execute", self._count)

    def _count(self, *_statement: object) -> None:
        self.statements += 1

    def filled(self, path: str) -> str:
        """A parameter's kind is in its name or, for `{id}`, in the word before it."""

        def first(parameter: re.Match) -> str:
            kind = parameter[2].removesuffix("Id")
            kind = parameter[1].rpartition("-")[2].removesuffix("s") if kind == "id" else kind
            return f"{parameter[1]}/{self.ids.get(kind, f'{kind}0')}"

        return re.sub(r"([\w-]+)/\{(\w+)\}", first, path)

    def time(self, name: str, call: Callable[[str], str | None], repeats: int = REPEATS) -> None:
        """`call(user_id)` returns why it was refused, if it was."""
        for user in self.users:
            costs = []
            for _ in range(repeats):
                started, before = time.perf_counter(), self.statements
                if refusal := call(user):
                    break
                costs.append(Cost((time.perf_counter() - started) * 1000, self.statements - before))
            else:
                self.costs[name] = min(costs)
                return
        self.failures.append(f"{name}: {refusal[:200]}")

    @contextmanager
    def served(self) -> Iterator[str]:
        server = configure_server(self.installation, "127.0.0.1", 0)
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            while thread.is_alive() and not server.started:
                time.sleep(0.05)
            yield f"http://127.0.0.1:{server.servers[0].sockets[0].getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def time_routes(team: Team, client: httpx2.Client) -> None:
    headers = {}
    for user in team.users:
        with acting_as(team.installation, user) as ctx:
            headers[user] = {"Authorization": f"Bearer {issue_token(ctx, 'Benchmark')}"}

    def send(method: str, path: str, user: str, **options) -> str | None:
        answer = client.request(method, path, headers=headers[user], **options)
        return None if answer.is_success else f"{answer.status_code} {answer.text}"

    for path, methods in client.get("/openapi.json").json()["paths"].items():
        if "get" in methods and not UNTIMED.search(path):
            name = methods["get"]["operationId"]
            team.time(name, partial(send, "GET", team.filled(path), params=QUERIES.get(name)))
    sources, source = (
        f"{P}/knowledgeSpecifications",
        f"{P}/knowledgeSpecification/{team.ids['ref']}",
    )
    for query in ("limit=50", "limit=50&q=cell", "limit=50&tag=3"):
        team.time(f"list_sources?{query}", partial(send, "GET", f"{sources}?{query}"))
    for query in ("logs/logins?search=user7", "logs/operations?search=user7", "users?search=7"):
        team.time(query, partial(send, "GET", f"/api/v1/{query}"))
    some, readers = team.refs[:15], {"readers": [f"user:{EDITOR}"]}
    for method, path, body in (
        ("POST", f"{P}/search", {"query": team.question, "rerank": False}),
        ("PUT", source, {"tags": ["new"]}),
        ("PUT", f"{source}/access", readers),
        ("PUT", f"{P}/folders/access", {"folder": "/1/", **readers}),
        ("POST", f"{sources}/bulk/update", {"refs": some, "changes": {"topK": 7}}),
        ("POST", f"{P}/agents", {"name": "Another"}),
        ("PUT", f"{P}/agents/agent1", {"baseRevision": 10, "purpose": "Answers"}),
        (
            "POST",
            f"{P}/test-suites/suite0/questions",
            {"cases": [{"question": "?", "mustSay": "!"}]},
        ),
        ("POST", f"{P}/test-suites/suite0/runs", {}),
        ("PUT", "/api/v1/ai/messages/answer0/feedback", {"feedback": "down"}),
        ("POST", "/api/v1/users", {"username": "newcomer"}),
        ("POST", f"{P}/members", {"username": "newcomer"}),
        ("PUT", "/api/v1/users/user3", {"departmentId": "department1"}),
        ("PUT", "/api/v1/roles/role2", {"description": "Changed"}),
        ("POST", "/api/v1/projects", {"name": "Another"}),
        ("POST", f"{sources}/bulk/delete", {"refs": team.refs[20:35]}),
        ("DELETE", "/api/v1/ai/conversations/conversation20", None),
        ("DELETE", "/api/v1/users/user5", None),
        ("DELETE", f"{P}/agents/agent9", None),
    ):
        name = f"{method} {path.replace(team.ids['ref'], '{ref}').removeprefix(P)}"
        repeats = REPEATS if path.endswith("/search") else 1
        team.time(name, partial(send, method, path, json=body), repeats)


def time_tools(team: Team) -> None:
    kinds = ("agent", "evaluation", "integration", "suite")
    known = {f"{kind}_id": f"{kind}0" for kind in kinds} | {"instance_id": "approval0"}
    known |= {"ref": team.ids["ref"], "query": team.question, "before": 1, "which": "never_cited"}
    elsewhere = re.compile("^web|^get_|_review|_draft|_health|^documentation|_page_status")
    dispatcher = Dispatcher(team.installation)
    with anyio.from_thread.start_blocking_portal() as portal:

        def call(name: str, arguments: dict, user: str) -> str | None:
            result = portal.call(dispatcher.call, Requester(user_id=user), name, arguments)
            return None if result.outcome == "success" else result.text

        for name, tool in registry().tools.items():
            needed = tool.parameters.get("required", [])
            if not (tool.write or elsewhere.search(name)) and known.keys() >= set(needed):
                team.time(f"tool {name}", partial(call, name, {key: known[key] for key in needed}))


def time_pages(team: Team, url: str) -> None:
    from playwright.sync_api import sync_playwright

    features = "".join(file.read_text() for file in ROOT.glob("web/src/features/*/feature.ts"))
    with sync_playwright() as playwright:
        browser, tabs = playwright.chromium.launch(executable_path=shutil.which("chromium")), {}
        for user in team.users:
            with team.installation.transaction() as db:
                client = sessions.Client(address="127.0.0.1", user_agent="Chromium")
                new = sessions.start_session(team.installation, db, db.get(User, user), "", client)
            cookie = {"name": f"{SESSION_COOKIE}_{httpx2.URL(url).port}", "value": new.token}
            tabs[user] = browser.new_page(base_url=url, reduced_motion="reduce")
            tabs[user].context.add_cookies([{**cookie, "url": url}])

        def show(path: str, user: str) -> str | None:
            if user == EDITOR and re.match("/admin|/ai/(?!chat)", path):
                return "Only for administrators."
            tabs[user].goto(f"{path}?project=default")
            tabs[user].locator("h1").first.wait_for(state="attached")
            return settle(tabs[user])

        for path in sorted(re.findall(r'path: "(.+?)"', features)):
            if not UNTIMED.search(path):
                named = path.replace(":ref", "{ref}" if "/knowledge" in path else "{id}")
                team.time(f"page {path}", partial(show, team.filled(named)), repeats=2)


def measure(corpus: Corpus, size: int, with_pages: bool) -> Team:
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(open_installation(Path(folder, "home"))) as installation,
    ):
        team = Team(installation, corpus, size)
        with team.served() as url, httpx2.Client(base_url=url, timeout=300) as client:
            gc.freeze()  # As `citewell serve` does.
            time_tools(team)
            if with_pages:
                time_pages(team, url)
            time_routes(team, client)
        return team


def show(title: str, names: list[str], small: dict[str, Cost], large: dict[str, Cost]) -> None:
    print(f"\n{title:<48}{'ms':>8}{'ms':>8}{'ratio':>7}{'SQL':>6}{'SQL':>6}")
    for name in names:
        (before, few), (after, many) = small[name], large[name]
        print(f"{name:<48}{before:8.0f}{after:8.0f}{after / before:7.1f}{few:6}{many:6}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("qa_set", type=Path)
    parser.add_argument("--sizes", type=int, nargs=2, default=[1, 10])
    parser.add_argument("--rows", type=int, default=15)
    parser.add_argument("--no-pages", action="store_true", help="They need Chromium.")
    arguments = parser.parse_args()
    if not (arguments.no_pages or WebSettings().web_app_folder.is_dir()):
        parser.error("Build the web app with `python web/builder.py`, or give --no-pages.")
    corpus = Corpus(arguments.qa_set)
    teams = [measure(corpus, size, not arguments.no_pages) for size in arguments.sizes]
    small, large = (team.costs for team in teams)
    names = sorted(small.keys() & large.keys(), key=large.get, reverse=True)
    pages = [name for name in names if name.startswith("page ")]
    calls = [name for name in names if name not in pages]
    for title, rows in {
        "Slowest routes and tools": calls,
        "Slowest pages": pages,
        "Greatest growth": sorted(names, key=lambda n: small[n][0] / large[n][0]),
        "More statements at the larger size": [n for n in calls if large[n][1] > small[n][1]],
    }.items():
        show(title, rows[: arguments.rows], small, large)
    for kind, rows in (("routes and tools", calls), ("pages", pages)):
        if rows:
            medians = [sorted(c[name][0] for name in rows)[len(rows) // 2] for c in (small, large)]
            print(f"The median of {len(rows)} {kind}: {medians[0]:.0f} and {medians[1]:.0f} ms")
    if failures := [failure for team in teams for failure in team.failures]:
        sys.exit("\n".join(failures))


if __name__ == "__main__":
    main()
