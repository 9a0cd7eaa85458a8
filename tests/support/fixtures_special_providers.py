import pytest


@pytest.fixture
def special_provider(monkeypatch):
    """Switches dictation and web search on, against a loopback service."""
    from support.servers import loopback
    from support.special_providers import API_KEY, SpecialProvider

    service = SpecialProvider()
    with loopback(service.app) as url:
        for job, model in (("TRANSCRIPTION", "gpt-transcribe"), ("WEB_SEARCH", "searcher")):
            monkeypatch.setenv(f"CITEWELL_{job}_MODEL", model)
            monkeypatch.setenv(f"CITEWELL_{job}_BASE_URL", f"{url}/v1")
            monkeypatch.setenv(f"CITEWELL_{job}_API_KEY", API_KEY)
        yield service
