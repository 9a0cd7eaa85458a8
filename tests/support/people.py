PASSWORD = "correct horse battery"


def token_in(link):
    return link.partition("#token=")[2]


def ok(answer):
    """The JSON of an answer that must have succeeded."""
    assert answer.is_success, f"{answer.status_code} {answer.text}"
    return answer.json() if answer.content else None


def assert_refused(answer, status, words=""):
    assert answer.status_code == status, answer.text
    assert words in answer.json()["detail"]
