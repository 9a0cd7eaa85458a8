"""One person's calls of the documented routes, which work in every release."""

import json

PROJECT = "/project/default"


class Caller:
    """Any refusal fails the test."""

    def __init__(self, client, token):
        self._client, self._headers = client, {"Authorization": f"Bearer {token}"}

    def send(self, method, path, **options):
        response = self._client.request(method, path, headers=self._headers, **options)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text}"
        return response

    def get(self, path):
        return self.send("GET", path).json()

    def post(self, path, /, **body):
        response = self.send("POST", path, json=body)
        return response.json() if response.content else None

    def put(self, path, /, **body):
        self.send("PUT", path, json=body)

    def status_of(self, path):
        return self._client.get(path, headers=self._headers).status_code

    def search(self, query, project=PROJECT):
        return self.post(f"{project}/search", query=query)["hits"]

    def sources(self):
        return {each["name"]: each for each in self.get(f"{PROJECT}/knowledgeSpecifications")}

    def ingestions(self, state):
        return self.get(f"{PROJECT}/ingestions?state={state}")["items"]

    def upload(self, name, content, *, replacing=None, project=PROJECT, **form):
        method, path = ("PUT", f"file/{replacing}") if replacing else ("POST", "file")
        path = f"{project}/knowledgeSpecifications/{path}"
        return self._queue(method, path, files={"file": (name, content)}, data=form)

    def add_page(self, url, **details):
        return self._queue(
            "POST", f"{PROJECT}/knowledgeSpecifications/url", json={"url": url, **details}
        )

    def _queue(self, method, path, **options):
        """Returns the source's ref, without waiting for the ingestion."""
        with self._client.stream(method, path, headers=self._headers, **options) as response:
            assert response.is_success, response.read()
            return json.loads(next(response.iter_lines()))["ref"]

    def ask(self, text, **fields):
        """Returns the conversation's id and the answer, which cites something."""
        lines = self.send("POST", "/ai/chat", json={"text": text, **fields}).text.splitlines()
        events = [json.loads(line[5:])["payload"] for line in lines if line.startswith("data:")]
        assert events[-1]["outcome"] == "completed", events
        *_, answer = (event for event in events if event.get("final"))
        assert answer["citations"], events
        return events[-1]["conversationId"], answer
