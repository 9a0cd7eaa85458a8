"""The markers that Word, slides and browsers put before list items."""

from string import ascii_lowercase

BULLET = "-"
_ROMAN = "m 1000 cm 900 d 500 cd 400 c 100 xc 90 l 50 xl 40 x 10 ix 9 v 5 iv 4 i 1".split()  # noqa: SIM905


def list_marker(number: int, style: str = "1") -> str:
    """`style` is how the list's first item would be counted: 1, a, A, i or I."""
    label = str(number)
    if style in ("a", "A") and 0 < number < 1000:
        label = ascii_lowercase[(number - 1) % 26] * ((number + 25) // 26)
    elif style in ("i", "I") and 0 < number < 4000:
        label = ""
        for letters, value in zip(_ROMAN[::2], _ROMAN[1::2], strict=True):
            count, number = divmod(number, int(value))
            label += letters * count
    return f"{label.upper() if style.isupper() else label}."
