"""Keeps documents' and models' text from acting as terminal commands."""

import re

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def plain(text: str) -> str:
    return _CONTROL_CHARACTERS.sub("", text)
