"""Writes a small compound file ([MS-CFB] version 3), the container of Outlook's .msg."""

from struct import pack

_END, _FREE, _FAT = 0xFFFFFFFE, 0xFFFFFFFF, 0xFFFFFFFD


def compound_file(tree):
    """`tree` maps names to bytes (under 4,096 each) or to further trees."""
    entries, mini_stream, mini_fat = [], bytearray(), []

    def add(name, content):
        entry = {"name": name, "kind": 1, "next": _FREE, "child": _FREE, "start": 0, "size": 0}
        entries.append(entry)
        if isinstance(content, bytes):
            entry.update(kind=2, start=_chain(mini_fat, len(content), 64), size=len(content))
            mini_stream.extend(_padded(content, 64))
            return entry
        previous, link = entry, "child"
        for child in sorted(content, key=lambda name: (len(name), name.upper())):
            previous[link] = len(entries)
            previous, link = add(child, content[child]), "next"
        return entry

    root = add("Root Entry", tree)
    fat = [_FAT]
    root.update(kind=5, start=_chain(fat, len(mini_stream), 512), size=len(mini_stream))
    table = _words(mini_fat)
    directory = _padded(b"".join(map(_entry, entries)), 512)
    table_start, directory_start = _chain(fat, len(table), 512), _chain(fat, len(directory), 512)
    assert len(fat) <= 128
    header = bytes.fromhex("d0cf11e0a1b11ae1") + pack("<16x5H6x", 0x3E, 3, 0xFFFE, 9, 6)
    header += pack(
        "<10I", 0, 1, directory_start, 0, 4096, table_start, len(table) // 512, _END, 0, 0
    )
    return header.ljust(512, b"\xff") + _words(fat) + _padded(mini_stream, 512) + table + directory


def _chain(table, size, sector):
    start, count = len(table), -(-size // sector)
    table += [*range(start + 1, start + count), _END][:count]
    return start if count else _END


def _padded(data, size, filler=b"\0"):
    return bytes(data) + filler * (-len(data) % size)


def _words(numbers):
    return _padded(pack(f"<{len(numbers)}I", *numbers), 512, b"\xff")


def _entry(entry):
    name = f"{entry['name']}\0".encode("utf-16-le")
    links = (_FREE, entry["next"], entry["child"])
    return pack(
        "<64sHBB3I36xIQ", name, len(name), entry["kind"], 1, *links, entry["start"], entry["size"]
    )
