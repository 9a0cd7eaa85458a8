"""Tells a question for the documents from a command or a greeting, without asking a model.

A capable model recovers from a wrong guess: a command's can still search, and a question's can ask
for the other tools. A small one does not, and questions are far more common, so in doubt it is one.
"""

import re
from collections.abc import Collection, Sequence
from enum import Enum, auto

from citewell_knowledge.analysis import words
from citewell_knowledge.follow_ups import depends_on_history

# What people call the things that each domain's tools work on.
_THINGS = {
    "knowledge": "source document doc file attachment url website sitemap page folder tag trash "
    "ingestion sync revision knowledge",
    "dept": "department dept leader",
    "user": "user",
    "role": "role permission",
    "menu": "menu",
    "log": "log login",
    "system": "health",
    "project": "project member account owner editor viewer",
    "agent": "agent",
    "workflow": "publication",
    "suite": "suite test",
    "evaluation": "evaluation",
    "integration": "integration webhook",
    "analytics": "analytic",
}
_DOMAINS = {word: domain for domain, things in _THINGS.items() for word in things.split()}
_PLATFORM_WORDS = {"source", "ingestion", "sitemap", "department", "user", "agent", "suite"}

_POLITE = (
    r"(?:(?:hi|hello|hey|ok|okay|yes|no|thanks|please|kindly|now|then|and|also|next|just|let's"
    r"|go ahead and|help me|(?:can|could|would|will) you|i(?:'d like| would like| want| need)"
    r"(?: you)? to|(?:for|in|under) [^,]{1,40}(?=,))\W+){0,6}"
)
# With any object, these are hardly said of anything but the platform.
_ALWAYS = (
    "delete|rename|remove|erase|get rid of|trash|publish|unpublish|restore|revert|undo|refetch"
    "|approve|reject|withdraw|disable|enable|tag|ingest|crawl|navigate"
)
_CHANGES = (
    "create|add|make|build|edit|change|update|set|put|move|invite|turn|activate|deactivate|run|test"
    "|stop|cancel|retry|upload|index|fetch|refresh|give|assign|attach|detach|grant|import|save|clone"
    "|empty|archive|promote|(?:i|we)(?:'d like| would like| want| need)(?= an?\\b)"
)
_LOOKS = "list|show|open|go to|switch to|check|take me to"
_IMPERATIVE = re.compile(rf"\W*{_POLITE}(?:({_ALWAYS})|({_CHANGES})|({_LOOKS}))\b(.*)", re.DOTALL)
# Where the object of the verb ends, and where a message turns out to ask something after all.
_OBJECT_END = re.compile(r"\b(?:about|on|regarding|that|which|using|from|for)\b|[,:]\s")
_QUESTION_WORD = re.compile(r"\b(?:what|who|when|where|why|how)\b[^.]*\?")
_NOT_A_THING = re.compile(
    r" (?:me|my)\b|.*\b(?:process|procedure|policy|limits?|setup)\W*$"
    r"| (?:(?:an?|the|some) )?(?:\w+ )?(?:summary|list|table|overview|outline|e-?mail|letter)\b"
)
_WHOLE_PLACE = re.compile(r"(?: (?:me|all|of|the|my|our))*(?: \w+){1,2}(?: page| list)?\W*")
_POINTS = re.compile(r" (?:it|them|this|that|these|those|another|one|two|both)\b")
_GO_AHEAD = re.compile(rf"\W*{_POLITE}(?:do (?:it|that|so|both)|go ahead|proceed)\b")
_ADDRESS = re.compile(r"https?://|\w\.(?:pdf|docx?|md|txt|xlsx?|csv|pptx?|html?|com|org|net)\b")
_ASKS = re.compile(r"\b(?:what|who|when|where|why|how|which|tell me)\b|\w \w+ \w+ \w.*\?|[^\0-ɏ]")
_REWORKS = re.compile(
    rf"\W*{_POLITE}(?:(?:make|give|put|say) (?:it|that|this)(?: to me)? "
    r"(?:\w+er|brief|more|in|into|as|a)"
    r"|(?:translate|summari[sz]e|shorten|rephrase|simplify|explain) (?:it|that)\b"
    r"|shorter|simpler|(?:in|as) (?:a table|a list|bullet)|are you sure|tell me more\W*$)"
)
_SMALL_TALK = re.compile(
    r"(?:\W*(?:hi|hello|hey|there|again|team|citewell|good (?:morning|afternoon|evening|night)"
    r"|thanks?|thx|you|a lot|(?:so|very) much|(?:good)?bye|great|cool|nice|perfect|cheers|sorry"
    r"|ok(?:ay)?(?=\W+\w)|got it|never mind|that helps|that's all|help|how are you|who are you"
    r"|what can you (?:do|help me with)|for me|hallo|danke|guten (?:morgen|tag)|hola|gracias"
    r"|bonjour|salut|merci|ciao|olá|привет|спасибо|你好|谢谢|こんにちは)\b){0,8}\W*"
)
_CLAIMS_A_CHANGE = re.compile(
    r"^\W*done\b|\b(?:I have|I['’]ve|has been|have been|is now) (?:successfully )?"
    r"(?:created|added|deleted|removed|renamed|updated|changed|published|approved|moved)\b",
    re.IGNORECASE,
)
_OBJECT_WORDS = 6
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
    said = _folded(text)
    if _SMALL_TALK.fullmatch(said):
        return Intent.GREETING
    if _GO_AHEAD.fullmatch(said.rstrip(".! ")):
        return Intent.LOOK
    if reworks(text):
        return Intent.QUESTION
    if (order := _IMPERATIVE.match(said)) and (intent := _ordered(order, things)):
        return intent
    if earlier and depends_on_history(said) and not _ASKS.search(said):
        before = intent_of(earlier[-1], earlier[-_EARLIER_TURNS:-1], things)
        return Intent.LOOK if before.is_command else Intent.QUESTION
    return Intent.QUESTION


def reworks(text: str) -> bool:
    """Whether it asks for the last answer in another form."""
    return bool(_REWORKS.match(_folded(text)))


def claims_a_change(answer: str) -> bool:
    return bool(_CLAIMS_A_CHANGE.search(answer))


def _folded(text: str) -> str:
    return text.strip()[:_READ_CHARACTERS].lower().replace("’", "'")


def _ordered(order: re.Match[str], things: Collection[str]) -> Intent | None:
    always, changes, _, rest = order.groups()
    if _QUESTION_WORD.search(rest):
        return None
    if not (always or changes):
        return Intent.LOOK if _WHOLE_PLACE.fullmatch(rest) and domains_named(rest) else None
    if _POINTS.match(rest) or _ADDRESS.search(rest):
        return Intent.CHANGE
    named = _singulars(" ".join(_OBJECT_END.split(rest)[0].split()[:_OBJECT_WORDS]))
    if named & (_PLATFORM_WORDS | _singulars(" ".join(things))):
        return Intent.CHANGE
    is_thing = (always or named & _DOMAINS.keys()) and not _NOT_A_THING.match(rest)
    return Intent.CHANGE if is_thing else None


def domains_named(text: str, everyday_words: bool = True) -> set[str]:
    """Outside a command, a word such as "page" seldom means one of Citewell's."""
    named = _singulars(text[:_READ_CHARACTERS]) & _DOMAINS.keys()
    return {_DOMAINS[word] for word in (named if everyday_words else named & _PLATFORM_WORDS)}


def _singulars(text: str) -> set[str]:
    """Not stems, which would make "filing" a file."""
    return {word.removesuffix("s") for word in words(text)}
