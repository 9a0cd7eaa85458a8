"""Uses a release as a team would, and notes what it shows, for a later version to be held to."""

import json
import re
from contextlib import ExitStack
from io import BytesIO
from pathlib import Path

from support import outside, pdfs
from support.provider import API_KEY, MODEL, call
from support.waiting import wait_for
from support.website import article
from upgrade import processes
from upgrade.caller import PROJECT, Caller

PASSWORD = "a long enough password"
WARRANTY, FERRY, CANTEEN = ANSWERS = {
    "How long does the warranty last?": "The warranty lasts two years",
    "When does the ferry leave?": "The ferry leaves at seven",
    "When does the canteen open?": "The canteen opens at noon",
}
_DESCRIPTION = "What the model made of it."
_WORKBOOK = Path(__file__).parents[1] / "knowledge" / "samples" / "rents.xlsx"


def answer_as_model(request):
    """Answers by content and not from a script, since background work asks at any time."""
    messages = [json.dumps(message) for message in request["messages"]]
    if "JSON object" in messages[0]:  # One object fits a description, a verdict and an evaluation.
        described = {"description": _DESCRIPTION, "language": "en"}
        return json.dumps({**described, "passed": True, "reason": "It says so.", "Polite": True})
    turn = ""
    for message in reversed(messages):
        turn += message
        for question, answer in ANSWERS.items():
            if question in message:
                is_found = answer in turn
                return f"{answer} [1]." if is_found else call("knowledge_search", query=question)
    return "OK."


def _handbook(warranty):
    file = BytesIO()
    pages = "Visitors sign in at the gate.", f"The warranty lasts {warranty}."
    pdfs.writer(*(pdfs.text(60, 200, page) for page in pages)).write(file)
    return file.getvalue()


class Team:
    """Holds the tokens, ids and answers that the release gave."""

    def __init__(self, synced_folder, provider, site, crm, receiver):
        self.synced_folder = synced_folder
        self.provider, self.site, self.crm, self.receiver = provider, site, crm, receiver
        self.tokens, self.sessions = {}, {}
        self._questions = []
        self.seen = {}
        """By (username, path): the JSON that a GET returned, or else its bytes."""

    def use(self, home, environment):
        """Leaves a data folder whose server was killed with work under way and more queued."""
        self.synced_folder.mkdir()
        for name in ("kept", "removed"):
            self._write_synced(f"{name}.txt", f"This note will be {name}.".encode())
        self._write_synced("damaged.xlsx", _WORKBOOK.read_bytes())
        with ExitStack() as workers:
            workers.enter_context(processes.workers(home, environment))
            with processes.api(home, environment) as (self._client, log):
                self._set_up(log)
                self._add_people()
                self._add_services()
                self._add_sources()
                self._change_synced_files()
                self._add_agent()
                self._chat()
                self._wait_for_workers()
                self._start_slow_page()
                workers.close()
                self._queue_work()
                self._look_at_everything()
        self.site.serve("/tides", article("Tides", "High tide is at five."))

    def _set_up(self, log):
        [link] = wait_for(lambda: re.findall(r"/setup#token=(\S+)", log.read_text()))
        self._admin = self._sign_in("admin", "/auth/setup", token=link)

    def _sign_in(self, name, path, **fields):
        self._client.post(path, json={"password": PASSWORD, **fields}).raise_for_status()
        [self.sessions[name]] = self._client.cookies.values()
        self.tokens[name] = self._client.post("/me/tokens", json={"name": "script"}).json()["token"]
        self._client.cookies.clear()
        return Caller(self._client, self.tokens[name])

    def _add_people(self):
        admin = self._admin
        self._role = admin.post("/roles", name="Payroll", permissions=["ai:chat:use"])["id"]
        office = admin.post("/departments", name="Head office")["id"]
        self._department = admin.post("/departments", name="Board", parentId=office)["id"]
        ann = {"roleIds": ["member", self._role], "departmentId": self._department}
        for name, role, fields in [("ann", "editor", ann), ("bob", "viewer", {})]:
            admin.post("/users", username=name, email=f"{name}@a.test", password=PASSWORD, **fields)
            admin.post(f"{PROJECT}/members", username=name, role=role)
            self._sign_in(name, "/auth/sign-in", username=name)
        self._ann = Caller(self._client, self.tokens["ann"])
        revoked = admin.post("/me/tokens", name="lost")
        admin.send("DELETE", f"/me/tokens/{revoked['id']}")
        self.revoked_token = revoked["token"]
        self.invitation = admin.post(f"{PROJECT}/invitations")["url"].rpartition("=")[2]
        self.mcp_token = admin.post("/ai/mcp-clients", name="portal", actAs=["ann"])["token"]

    def _add_services(self):
        admin, path = self._admin, f"{PROJECT}/integrations"
        model = {"baseUrl": self.provider.url, "model": MODEL, "apiKey": API_KEY}
        admin.post("/ai/providers", name="Ours", **model, isDefault=True, allowRestricted=True)
        crm = admin.post(path, kind="mcp", name="crm", url=self.crm.url, secret=outside.TOKEN)
        self.integrations = [crm["id"]]
        admin.post(f"{path}/{crm['id']}/check")
        hook = {"url": self.receiver.url, "secret": outside.SIGNING_SECRET}
        self.integrations.append(admin.post(path, kind="webhook", name="hook", **hook)["id"])

    def _add_sources(self):
        admin = self._admin
        admin.post(f"{PROJECT}/syncs", folder=str(self.synced_folder))

        self.handbook = admin.upload("handbook.pdf", _handbook("two years"), tags=["rules"])
        self._ferry = admin.upload("ferry.md", "# Ferry\n\nThe ferry leaves at seven.")
        self._menu = admin.upload("menu.txt", "On Mondays there is soup.", description="Ours.")
        admin.put(f"{PROJECT}/knowledgeSpecification/{self._menu}", topK=3, language="en")
        self.erased = admin.upload("mistake.txt", "This was uploaded by mistake.")
        admin.upload("broken.pdf", b"%PDF-1.7 and nothing else")
        page = self.site.serve("/parking", article("Parking", "Bicycles park in the yard."))
        self._page = admin.add_page(page, name="Parking", schedule="weekly")

        board = [f"department:{self._department}"]
        admin.put(f"{PROJECT}/folders/access", folder="/Board/", readers=board)
        self.restricted = [
            admin.upload("minutes.txt", "The merger is agreed.", folder="/Board/2026/"),
            admin.upload("pay.txt", "Salaries rise in May.", readers=[f"role:{self._role}"]),
        ]
        self.other_project = f"/project/{admin.post('/projects', name='Other')['id']}"
        admin.upload("größe.txt", "Die Häuser stehen am Fluss.", project=self.other_project)
        wait_for(lambda: len(admin.ingestions("finished")) == 10, 180)

    def _write_synced(self, name, content):
        (self.synced_folder / name).write_bytes(content)

    def _change_synced_files(self):
        (self.synced_folder / "removed.txt").unlink()
        self._write_synced("damaged.xlsx", _WORKBOOK.read_bytes()[:500])

    def _add_agent(self):
        admin = self._admin
        self.agent_id = admin.post(f"{PROJECT}/agents", name="Guide")["id"]
        self.agent = f"{PROJECT}/agents/{self.agent_id}"
        instructions = f"Prefer @knowledge:{self._ferry};"
        admin.put(self.agent, baseRevision=1, instructions=instructions)
        admin.post(f"{self.agent}/revisions/2/promote", to="published")
        self._ann.put(self.agent, baseRevision=2, purpose="Answers visitors.")
        admin.put(f"{PROJECT}/approvals/requirement", required=True)
        approval = self._ann.post(f"{PROJECT}/approvals", agentId=self.agent_id, revision=3)
        self.approval = f"{PROJECT}/approvals/{approval['id']}"

        groups = [{"name": "Tone", "elements": [{"name": "Polite", "type": "yes_no"}]}]
        evaluation = admin.post(f"{PROJECT}/evaluations", name="Manners", groups=groups)
        self.evaluation = f"{PROJECT}/evaluations/{evaluation['id']}"
        admin.put(f"{self.evaluation}/active", revision=1)

        self._finished_run = self._run_new_suite("Basics")

    def _run_new_suite(self, name):
        """Returns the run's path."""
        admin, suites = self._admin, f"{PROJECT}/test-suites"
        suite = f"{suites}/{admin.post(suites, name=name, agentId=self.agent_id)['id']}"
        case = {"question": FERRY, "sourceRef": self._ferry, "mustSay": "At seven"}
        admin.post(f"{suite}/questions", cases=[case])
        self._questions.append(f"{suite}/questions")
        return f"{suite}/runs/{admin.post(f'{suite}/runs')['id']}"

    def _chat(self):
        """The handbook is replaced afterwards, so the citation is of an earlier revision."""
        self.conversation, answer = self._ann.ask(WARRANTY)
        self._ann.put(f"/ai/messages/{answer['streamId']}/feedback", feedback="up")
        self.agent_conversation, _ = self._ann.ask(FERRY, agentId=self.agent_id)
        self._admin.upload("handbook.pdf", _handbook("three years"), replacing=self.handbook)

    def _wait_for_workers(self):
        admin = self._admin
        wait_for(lambda: admin.get(f"{PROJECT}/trash")["items"])
        wait_for(lambda: len(admin.ingestions("failed")) == 2 and not admin.ingestions("active"))
        wait_for(lambda: admin.sources()["ferry.md"]["description"] == _DESCRIPTION)
        wait_for(lambda: admin.get(self._finished_run)["state"] == "finished")
        wait_for(lambda: admin.get(f"{self.evaluation}/results")["items"][0]["values"])

    def _start_slow_page(self):
        """Its ingestion is under way when the workers are killed."""
        self._admin.add_page(self.site.drip("/tides"), name="Tides")
        wait_for(lambda: "/tides" in dict(self.site.requests))

    def _queue_work(self):
        admin = self._admin
        admin.upload("canteen.txt", "The canteen opens at noon.")
        for dish in ("stew", "pie"):
            admin.upload("menu.txt", f"On Mondays there is {dish}.", replacing=self._menu)
        self._write_synced("added.txt", b"This note was added.")
        self.queued_run = self._run_new_suite("Nightly")
        self._ann.ask(FERRY, conversationId=self.agent_conversation)  # Queues its evaluation.
        admin.send("DELETE", f"{PROJECT}/knowledgeSpecification/{self.erased}?permanently=true")

    def _look_at_everything(self):
        for name, paths in self._paths().items():
            caller = Caller(self._client, self.tokens[name])
            for path in paths:
                self.seen[name, path] = content_of(caller.send("GET", path))

    def _paths(self):
        lists = "members invitations folders folders/access trash syncs integrations"
        lists += " agents approvals evaluations test-suites analytics analytics/most-cited"
        of_admin = [
            *("/users", "/roles", "/departments", "/projects", "/ai/providers", "/ai/mcp-clients"),
            *("/logs/logins", "/logs/operations", "/ai/tool-logs"),
            *(f"{PROJECT}/{name}" for name in lists.split()),
            f"{PROJECT}/ingestions?state=failed",
            f"{self.other_project}/knowledgeSpecifications",
            f"{PROJECT}/knowledgeSpecifications/url/{self._page}",
            f"{PROJECT}/knowledge/{self.handbook}?revision=1",
            f"{PROJECT}/knowledge/{self.handbook}/original?revision=1",
            *(f"{self.agent}/revisions/{number}" for number in (1, 2, 3)),
            f"{self.agent}/conversations/{self.agent_conversation}",
            *(self.approval, f"{self.evaluation}/results"),
            *(*self._questions, self._finished_run, self.queued_run),
        ]
        for source in self._admin.sources().values():
            of_admin.append(f"{PROJECT}/knowledgeSpecification/{source['ref']}/access")
            of_admin.append(f"{PROJECT}/ingestions?ref={source['ref']}")
            if source["revision"]:
                of_admin += [
                    f"{PROJECT}/knowledge/{source['ref']}{end}" for end in ("", "/original")
                ]
        chats = self.conversation, self.agent_conversation
        of_ann = ["/ai/conversations", *(f"/ai/conversations/{id}/messages" for id in chats)]
        sources = f"{PROJECT}/knowledgeSpecifications"
        return {"admin": [sources, *of_admin], "ann": [sources, *of_ann], "bob": [sources]}


def content_of(response):
    is_json = response.headers["content-type"] == "application/json"
    return response.json() if is_json else response.content
