"""Tells the words that state something from those that only frame a statement."""

import re

from citewell_knowledge.analysis import is_stop_word, stems, words

_ABOUT_THE_ANSWER = """
    according answer base brief cite context describe detail discuss document emphasize excerpt
    explain follow give given handbook here highlight imply indicate information instruction
    mention outline passage provide question refer say section source state step suggest summary
    text
"""
_CONNECTING = """
    above across additional after again against all along already also alternatively although
    always among another any appear approximately around because before below between both come
    could despite different due during each either else ensure especially even every example
    finally first further furthermore generally get hence however important include instead involve
    just last like ll main make might more moreover most must need next off once one only other out
    over overall own particularly per rather re regarding same second seem several since some
    specific still sure take therefore third through thus too typically ultimately under until up
    use usually various ve very way well whereas whether while within without yes yet
"""
_COURTESY = "assist assistance feel free glad happy hello help hi hope know let sorry thank welcome"
_FRAMING = frozenset(stems(f"{_ABOUT_THE_ANSWER} {_CONNECTING} {_COURTESY}".split(), "en"))

_NEGATION = r"(?:\bnot|n['’]t|\bcannot|\bunable to)"
_EVIDENCE = (
    r"\b(?:the|these|those|any|provided|given|your) (?:\w+ )?"
    r"(?:passages?|documents?|sources?|context|texts?|handbook|information)\b"
)
_TELLS = "contain|provide|say|state|address|cover|include|have|offer|discuss|mention|specif|answer"
_NOT_FOUND = re.compile(
    rf"\bI\b[^.,]{{0,20}}?{_NEGATION} (?:\w+ ){{0,2}}?"
    rf"(?:find|found|know|see|locate|determine|{_TELLS})"
    rf"|(?:{_EVIDENCE}[^.,]{{0,30}}?{_NEGATION}|\bnone of {_EVIDENCE}) (?:\w+ )?(?:{_TELLS})"
    rf"|{_NEGATION} (?:\w+ ){{0,2}}?(?:found|mentioned|specified|addressed|stated) in {_EVIDENCE}"
    r"|\b(?:is|was|found|find|have) no (?:\w+ ){0,2}(?:information|mention|passages?)\b"
    r"|\bfound nothing|^\W*unable to answer",
    re.IGNORECASE,
)
_CONTRAST = re.compile(r"(?<=\w),? (?:but|however|although|though)\b", re.IGNORECASE)


def content_stems(text: str, language: str = "en") -> list[str]:
    """In order, without stop words, connectives and words about the answer itself."""
    kept = [word for word in words(text) if not is_stop_word(word, language)]
    return [stem for stem in stems(kept, language) if stem not in _FRAMING]


def says_not_found(sentence: str) -> bool:
    """Whether it only says, in English, that the answer is not known."""
    return all(_NOT_FOUND.search(clause) for clause in _CONTRAST.split(sentence))
