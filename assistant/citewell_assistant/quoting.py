"""The answer when no chat model is set up: the best passages, quoted."""

import re

from citewell_assistant.evidence import NOT_IN_DOCUMENTS, marked
from citewell_assistant.retrieval import Retrieval
from citewell_core.conversations.schemas import Citation, CitedText
from citewell_core.errors import Unavailable
from citewell_core.providers.connection import HOW_TO_ADD_A_MODEL

_QUOTED = 3
_CONTEXT_CHARACTERS = 200
_MARKUP = re.compile(r"[\\`*\[\]<>&~]|\b_|_\b|^[#+-]")


def quoted_answer(question: str, found: Retrieval | None) -> CitedText:
    ending = f"No chat model is set up to write an answer. {HOW_TO_ADD_A_MODEL}"
    if found is None:
        return CitedText(text=f"Ask a question, and I will quote the best passages.\n\n{ending}")
    if found.failure:
        raise Unavailable(found.failure)
    best = found.passages[:_QUOTED]
    if not found.confident:
        nearest = [marked(passage, question) for passage in best]
        return CitedText(text=f"{NOT_IN_DOCUMENTS}\n\n{ending}", nearest=nearest)
    cited = [marked(passage, question, number) for number, passage in enumerate(best, 1)]
    paragraphs = ["These passages match best:", *map(_quotation, cited), ending]
    return CitedText(text="\n\n".join(paragraphs), citations=cited)


def plain_text(text: str) -> str:
    """On one line, and with nothing that Markdown would act on."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def _quotation(passage: Citation) -> str:
    """The answering sentence in bold, with whole words around it."""
    text, (start, end) = passage.text, next(iter(passage.highlights), (0, 0))
    before, after = text[:start], text[end:]
    before = before.removeprefix(passage.section)  # The citation names it.
    if len(before) > _CONTEXT_CHARACTERS:
        before = "… " + before[-_CONTEXT_CHARACTERS:].partition(" ")[2]
    if len(after) > _CONTEXT_CHARACTERS:
        after = after[:_CONTEXT_CHARACTERS].rpartition(" ")[0] + " …"
    sentence = text[start:end] and f"**{plain_text(text[start:end])}**"
    parts = (plain_text(before), sentence, plain_text(after), f"[{passage.number}]")
    return f"> {' '.join(filter(None, parts))}"
