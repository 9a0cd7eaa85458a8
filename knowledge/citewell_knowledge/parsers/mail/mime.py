"""Reads an .eml file."""

import email
import email.policy
from email.message import MIMEPart

from citewell_knowledge.errors import CORRUPT_OR_LOCKED, UnreadableDocument
from citewell_knowledge.parsers.decoding import decode
from citewell_knowledge.parsers.html.walker import all_blocks
from citewell_knowledge.parsers.mail.message import Mail
from citewell_knowledge.parsers.text import paragraphs

_HEADERS = ("From", "To", "Cc", "Date")


def read_mime(data: bytes) -> Mail:
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    message = email.message_from_bytes(data, policy=email.policy.default)
    if not any(name in message for name in (*_HEADERS, "Subject", "Content-Type")):
        raise UnreadableDocument(CORRUPT_OR_LOCKED)
    return _from_mime(message)


def _from_mime(message: MIMEPart) -> Mail:
    headers = {name: str(message.get(name, "")) for name in _HEADERS}
    mail = Mail(str(message.get("Subject", "")), headers, [])
    _add_part(mail, message)
    return mail


def _add_part(mail: Mail, part: MIMEPart) -> None:
    kind, name = part.get_content_type(), part.get_filename()
    children = [
        child
        for child in (part.get_payload() if part.is_multipart() else ())
        if isinstance(child, MIMEPart)
    ]
    if kind in ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime"):
        raise UnreadableDocument(CORRUPT_OR_LOCKED)
    if kind == "message/rfc822":
        mail.attachments += ((name or "message", _from_mime(child)) for child in children)
    elif kind == "multipart/alternative":
        # The versions say the same, and the last one says it best.
        before = len(mail.body)
        for child in reversed(children):
            if len(mail.body) == before:
                _add_part(mail, child)
    elif children:
        for child in children[:1] if kind == "multipart/signed" else children:
            _add_part(mail, child)
    elif isinstance(data := part.get_payload(decode=True), bytes) and data.strip():
        _add_content(mail, part, data)


def _add_content(mail: Mail, part: MIMEPart, data: bytes) -> None:
    kind, name, charset = part.get_content_type(), part.get_filename(), part.get_content_charset()
    if kind == "text/html" and not name:
        mail.body += all_blocks(decode(data, charset))
    elif kind == "text/plain" and not name:
        mail.body += paragraphs(decode(data, charset))
    elif name and (
        part.is_attachment() or "Content-ID" not in part or not kind.startswith("image/")
    ):
        mail.attachments.append((name, data))  # Pictures that the body shows are logos, as a rule.
