"""Decides how much of a conversation a question needs, without asking a model."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from citewell_knowledge.analysis import is_stop_word, well_formed, words

DEPENDENT_SHARE = 0.4
INDEPENDENT_SHARE = 0.25
FEWEST_OWN_WORDS = 2
EARLIER_QUESTIONS = 2
ANSWER_CHARACTERS = 200
_QUESTION_CHARACTERS = 500

_REFERS_BACK = re.compile(
    r"^\W*(?:and|but|so|then|also|or|what about|how about|what if|same)\b"
    r"|\b(?:it|its|they|them|their|he|she|him|his|her|these|those|too|else|instead|as well)\b"
    r"|\b(?:this|that|one|ones|there)(?:\W*$| (?:in|into|as|for|to)\b)",
    re.IGNORECASE,
)


class Said(NamedTuple):
    role: Literal["user", "assistant"]
    text: str


class Background(NamedTuple):
    """What was said before a question."""

    text: str = ""
    share: float = 0.0  # Its weight, beside 1 for the question's own words.
    lead_in: str = ""  # What a reader needs before the question to understand it, if anything.


NONE = Background()


def background_of(question: str, history: Sequence[Said]) -> Background:
    asked = [
        well_formed(said.text[-_QUESTION_CHARACTERS:]) for said in history if said.role == "user"
    ]
    if not asked:
        return NONE
    recent = " ".join(asked[-EARLIER_QUESTIONS:])
    answer = (
        well_formed(history[-1].text[:ANSWER_CHARACTERS]) if history[-1].role == "assistant" else ""
    )
    if depends_on_history(question):
        return Background(f"{recent} {answer}", DEPENDENT_SHARE, recent)
    return Background(f"{recent} {answer}", INDEPENDENT_SHARE)


def depends_on_history(question: str) -> bool:
    own = {word for word in words(question) if not is_stop_word(word, "en")}
    return len(own) < FEWEST_OWN_WORDS or bool(_REFERS_BACK.search(question))
