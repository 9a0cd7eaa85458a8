"""Tells a question for the documents from a command or a greeting, without asking a model.

A wrong guess costs a round and nothing else: a command's model can still search, and a question's
can ask for the other tools.
"""

import re
from collections.abc import Collection, Sequence
from enum import Enum, auto

from citewell_knowledge.analysis import words
from citewell_knowledge.follow_ups import depends_on_history

# What people call the things that each domain's tools work on.
_THINGS = {
    "knowledge": "source document doc file upload attachment url website sitemap page folder tag "
    "trash ingestion sync revision knowledge pdf",
    "dept": "department dept",
    "user": "user",
    "role": "role permission",
    "menu": "menu",
    "log": "log login",
    "system": "citewell",
    "project": "project member account",
    "agent": "agent",
    "workflow": "approval publication",
    "suite": "suite",
    "evaluation": "evaluation",
    "integration": "integration",
    "analytics": "analytic",
}
_DOMAINS = {word: domain for domain, things in _THINGS.items() for word in things.split()}

_POLITE = (
    r"(?:(?:hi|hello|hey|ok|okay|yes|no|thanks|please|kindly|now|then|and|also|next|just|let's"
    r"|go ahead and|(?:can|could|would|will) you|i(?:'d like| would like| want| need)(?: you)? to)"
    r"\W+){0,6}"
)
# These are hardly said of anything but the platform.
_ALWAYS = "delete|rename|publish|unpublish|restore|revert|clone|refetch|retry|navigate|go to"
_CHANGES = (
    "create|add|make|new|remove|erase|edit|change|update|set|move|approve|reject|withdraw|transfer"
    "|invite|disable|enable|activate|deactivate|run|start|stop|cancel|tag|upload|fetch|refresh|give"
    "|assign|attach|detach|grant|import|save|schedule|promote|generate|draft|connect|accept|request"
)
_LOOKS = "list|show|open|switch|check|take me"
_IMPERATIVE = re.compile(rf"\W*{_POLITE}(?:({_ALWAYS})|({_CHANGES})|({_LOOKS}))\b(.*)", re.DOTALL)
_WRITING = re.compile(
    r" (?:me |us )?(?:(?:an?|the|some) )?(?:\w+ )?"
    r"(?:summary|list|table|overview|checklist|outline|e-?mail|letter|example|steps|details)\b"
)
_ABOUT = re.compile(r"\b(?:about|on|regarding|that|which|where|what|how|says?)\b")
_POINTS = re.compile(
    r" (?:it|them|this|that|these|those|another|one more)\b(?! (?:\w+er|brief|into|a ))"
)
_GO_AHEAD = re.compile(rf"\W*{_POLITE}(?:do (?:it|that|so|both)|go ahead|proceed)\b")
_ADDRESS = re.compile(r"https?://|\w\.[a-z]{2,4}\b")
_ASKS = re.compile(r"\W*(?:what|who|when|where|why|how|which|is|are|does|do (?:we|i)|can i)\b")
_SMALL_TALK = re.compile(
    r"(?:\W*(?:hi|hello|hey|there|again|good (?:morning|afternoon|evening|night)|thanks?|you|a lot"
    r"|(?:so|very) much|(?:good)?bye|great|cool|nice|perfect|cheers|help|how are you|who are you"
    r"|what can you do|for me|hallo|danke|guten (?:morgen|tag)|hola|gracias|bonjour|salut|merci"
    r"|ciao|olá|привет|спасибо|你好|谢谢|こんにちは)\b){0,8}\W*"
)
_OBJECT_WORDS = 7
_READ_CHARACTERS = 300
_EARLIER_TURNS = 3


class Intent(Enum):
    QUESTION = auto()
    GREETING = auto()
    LOOK = auto()
    """A command that need not change anything: it lists, opens, or goes on from the last."""
    CHANGE = auto()

    @property
    def is_command(self) -> bool:
        return self in (Intent.LOOK, Intent.CHANGE)


def intent_of(text: str, earlier: Sequence[str] = (), things: Collection[str] = ()) -> Intent:
    """`earlier` are the user's messages so far, and `things` further words for what tools do."""
    said = text.strip()[:_READ_CHARACTERS].lower().replace("’", "'")
    if _SMALL_TALK.fullmatch(said):
        return Intent.GREETING
    if _GO_AHEAD.fullmatch(said.rstrip(".! ")):
        return Intent.LOOK
    after_command = bool(earlier) and (
        intent_of(earlier[-1], earlier[-_EARLIER_TURNS:-1], things).is_command
    )
    if order := _IMPERATIVE.match(said):
        always, changes, _, rest = order.groups()
        target = " ".join(_ABOUT.split(rest)[0].split()[:_OBJECT_WORDS])
        names_a_thing = domains_named(target) or _singulars(target) & _singulars(" ".join(things))
        if always:
            return Intent.LOOK if always in ("navigate", "go to") else Intent.CHANGE
        points = _ADDRESS.search(target) or _POINTS.match(rest)
        if changes and (names_a_thing or points) and not _WRITING.match(rest):
            return Intent.CHANGE
        if not changes and names_a_thing and not _ABOUT.search(rest):
            return Intent.LOOK
    goes_on = after_command and depends_on_history(said) and not _ASKS.match(said)
    return Intent.LOOK if goes_on else Intent.QUESTION


def domains_named(text: str) -> set[str]:
    return {_DOMAINS[word] for word in _singulars(text[:_READ_CHARACTERS]) & _DOMAINS.keys()}


def _singulars(text: str) -> set[str]:
    """Not stems, which would make "filing" a file."""
    return {word.removesuffix("s") for word in words(text)}
