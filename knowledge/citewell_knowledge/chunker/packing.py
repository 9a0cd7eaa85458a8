"""Fills chunks with pieces, in order and without overlap."""

from collections.abc import Iterable, Iterator

from citewell_knowledge.chunker.pieces import Piece, Room


def pack(pieces: Iterable[Piece], room: Room) -> Iterator[tuple[str, list[Piece]]]:
    """The text of each chunk, and the pieces that it is made of."""
    groups = _fill(pieces, room)
    if len(groups) > 1:
        _even_out(groups[-2], groups[-1], room)
    for group in groups:
        if any(piece.text.strip() for piece in group):
            yield _join(group)[0].strip("\n").rstrip(), group


def _fill(pieces: Iterable[Piece], room: Room) -> list[list[Piece]]:
    groups: list[list[Piece]] = []
    tokens = characters = 0
    for piece in pieces:
        if groups:
            text, cost = _written(piece, groups[-1][-1])
            tokens, characters = tokens + cost, characters + len(text)
            if tokens <= room.tokens and characters <= room.characters:
                groups[-1].append(piece)
                continue
        text, tokens = _written(piece, None)
        characters = len(text)
        groups.append([piece])
    return groups


def _even_out(full: list[Piece], last: list[Piece], room: Room) -> None:
    """Tops up a last chunk that would be too short to mean anything by itself."""
    short, half = room.share(4), room.share(2)
    while len(full) > 1 and short.holds(*_join(last)) and half.holds(*_join([full[-1], *last])):
        last.insert(0, full.pop())


def _join(group: list[Piece]) -> tuple[str, int]:
    parts = list(map(_written, group, [None, *group]))
    return "".join(text for text, _ in parts), sum(tokens for _, tokens in parts)


def _written(piece: Piece, previous: Piece | None) -> tuple[str, int]:
    """What the piece adds to a chunk that ends with `previous`, and its tokens."""
    gap = "" if previous is None or piece.continues else "\n"
    if previous is not None and previous.lead is piece.lead:
        return gap + piece.text, piece.tokens
    return gap + piece.lead.text + piece.text, piece.lead.tokens + piece.tokens
