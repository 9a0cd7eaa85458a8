from email.message import EmailMessage
from pathlib import Path
from struct import pack

import pytest

from citewell_knowledge.errors import CORRUPT_OR_LOCKED, UnreadableDocument
from citewell_knowledge.parsers.mail.mime import read_mime
from support.compound_file import compound_file
from support.reading import SAMPLES, chunks_of, read, texts


def mail(subject, body, charset="utf-8"):
    message = EmailMessage()
    message["Subject"], message["From"] = subject, "Büro <office@example.test>"
    message.set_content(body, charset=charset)
    return message


def attach(message, name, data):
    message.add_attachment(data, "application", "octet-stream", filename=name)


def test_one_version_of_the_body_with_its_headers(tmp_path):
    message = mail("Grüße", "Plain version")
    message.add_alternative("<p>Rich version, £3</p>", "html", "iso-8859-1")
    document = read(tmp_path / "note.eml", message.as_bytes())
    assert texts(document) == ["Grüße", "From: Büro <office@example.test>", "Rich version, £3"]


def test_attachments_are_sections_and_a_bad_one_is_reported(tmp_path):
    message = mail("Papers", "Привет", "koi8-r")
    attach(message, "broken.docx", b"PK\x03\x04 cut")
    attach(message, "harvest.pptx", (SAMPLES / "harvest.pptx").read_bytes())
    attach(message, "../tool.exe", b"MZ")
    message.add_attachment(mail("Earlier", "The first answer"))
    document = read(tmp_path / "papers.eml", message.as_bytes())

    chunks = {chunk.section[1:]: chunk for chunk in chunks_of(document)}
    assert chunks[()].text.endswith("Привет")
    assert "Quince | 40" in chunks["Attachment: harvest.pptx", "Yields"].text
    assert "The first answer" in chunks["Attachment: message", "Earlier"].text
    assert {chunk.page for chunk in chunks.values()} == {None}
    assert [Path(w.split('"')[1]).name for w in document.warnings] == ["broken.docx", "tool.exe"]


def test_nesting_is_bounded(tmp_path):
    message = mail("Innermost", "Core")
    for _ in range(12):
        message, inner = mail("Forward", "See below"), message
        message.add_attachment(inner)
    assert "10 levels deep" in read(tmp_path / "deep.eml", message.as_bytes()).warnings[0]


def test_other_content_is_refused():
    with pytest.raises(UnreadableDocument, match=CORRUPT_OR_LOCKED):
        read_mime(b"no headers here")


def outlook_storage(header_bytes, properties, **storages):
    """Strings and bytes by property id, each in a stream of its own, as [MS-OXMSG] lays out."""
    streams, listing = {}, bytes(header_bytes)
    for identifier, value in properties.items():
        kind, data = (0x1F, value.encode("utf-16-le")) if isinstance(value, str) else (0x102, value)
        streams[f"__substg1.0_{identifier:04X}{kind:04X}"] = data
        listing += pack("<HHIII", kind, identifier, 6, len(data) + 2 * (kind == 0x1F), 0)
    return {"__properties_version1.0": listing, **streams, **storages}


def test_outlook_message_with_a_file_and_a_message_attached(tmp_path):
    subject, body, html, sender, to, name, data = 0x37, 0x1000, 0x1013, 0xC1A, 0xE04, 0x3707, 0x3701
    earlier = {"__substg1.0_3701000D": outlook_storage(24, {subject: "Quote", body: "Nine euros"})}
    attachments = {
        "__attach_version1.0_#00000000": outlook_storage(8, {name: "a.txt", data: b"Ten crates"}),
        "__attach_version1.0_#00000001": outlook_storage(8, {name: "Quote.msg"}, **earlier),
    }
    fields = {subject: "Order", sender: "Depot", to: "Shop", body: "x", html: b"<p>It ships</p>"}
    content = compound_file(outlook_storage(32, fields, **attachments))
    assert [chunk.text for chunk in chunks_of(read(tmp_path / "order.msg", content))] == [
        "Order\nFrom: Depot\nTo: Shop\nIt ships",
        "Order > Attachment: a.txt\nTen crates",
        "Order > Attachment: Quote.msg > Quote\nNine euros",
    ]
