"""Any OpenAI-compatible embeddings endpoint."""

from collections.abc import Callable, Sequence

import numpy as np
import openai

from citewell_knowledge.embedders.base import EmbedderSpec, Vectors
from citewell_knowledge.embedders.batches import gather, model_inputs, unit_length
from citewell_knowledge.embedders.windows import ByteWindow
from citewell_knowledge.errors import KnowledgeError, PassingFault

BATCH_SIZE = 50
OPENAI_URL = "https://api.openai.com/v1"


class EndpointEmbedder:
    def __init__(self, spec: EmbedderSpec, api_key: str | None) -> None:
        self.spec = spec
        self.window = ByteWindow()
        # Both are explicit, or the SDK would send OPENAI_API_KEY to whichever server is named.
        # Its retries back off and honour Retry-After.
        self._patient = openai.OpenAI(
            base_url=spec.base_url or OPENAI_URL,
            api_key=api_key or "none",
            timeout=openai.Timeout(120, connect=5),
            max_retries=4,
        )
        self._prompt = self._patient.with_options(timeout=10, max_retries=1)

    def embed_passages(
        self, source_name: str, texts: Sequence[str], report: Callable[[float], None] | None = None
    ) -> Vectors:
        batches = model_inputs(self.window, source_name, texts, BATCH_SIZE)
        return gather((self._embed(self._patient, batch) for batch in batches), len(texts), report)

    def embed_query(self, query: str) -> Vectors:
        return unit_length(self._embed(self._prompt, [self.window.readable(query)])[0])

    def _embed(self, client: openai.OpenAI, texts: list[str]) -> Vectors:
        try:
            answer = client.embeddings.create(
                model=self.spec.model, input=texts, encoding_format="float"
            )
        except openai.APIConnectionError as error:
            raise PassingFault("The embeddings endpoint could not be reached.") from error
        except openai.APIStatusError as error:
            raise _failure(error) from error
        # A web page at a mistyped URL comes back as text.
        items = getattr(answer, "data", None) or []
        if len(items) != len(texts):
            raise KnowledgeError(
                f"The embeddings endpoint returned {len(items)} vectors for {len(texts)} texts. "
                "Check its URL, which usually ends in /v1."
            )
        ordered = sorted(items, key=lambda item: item.index or 0)
        return np.array([item.embedding for item in ordered], np.float32)


def _failure(error: openai.APIStatusError) -> KnowledgeError:
    status = error.status_code
    if status in (401, 403):  # The body may quote the key.
        return KnowledgeError(f"The embeddings endpoint refused the API key ({status}).")
    if (status in (408, 409, 429) or status >= 500) and error.code != "insufficient_quota":
        return PassingFault(f"The embeddings endpoint is busy or away ({status}).")
    detail = error.body.get("message") if isinstance(error.body, dict) else error.body
    return KnowledgeError(
        f"The embeddings endpoint refused the request ({status}): {str(detail)[:300]}"
    )
