"""Reads an Outlook .msg file ([MS-OXMSG])."""

import io
from email.utils import format_datetime

from olefile import OleFileIO
from oxmsg.attachment import Attachment
from oxmsg.domain import constants as ids
from oxmsg.properties import Properties
from oxmsg.storage import Storage

from citewell_knowledge.document import Block
from citewell_knowledge.parsers.decoding import clean, decode
from citewell_knowledge.parsers.html.walker import all_blocks
from citewell_knowledge.parsers.mail.message import Mail
from citewell_knowledge.parsers.text import paragraphs

_TOP_HEADER_BYTES, _EMBEDDED_HEADER_BYTES = 32, 24
_EMBEDDED_MESSAGE = "__substg1.0_3701000D"


def read_outlook(data: bytes) -> Mail:
    with OleFileIO(io.BytesIO(data)) as ole:
        return _mail(Storage.from_ole(ole), _TOP_HEADER_BYTES)


def _mail(storage: Storage, header_bytes: int) -> Mail:
    properties = Properties(storage, header_bytes)
    sent = properties.date_prop_value(ids.PID_CLIENT_SUBMIT_TIME)
    address = _text(properties, ids.PID_SENDER_SMTP_ADDRESS, ids.PID_SENDER_EMAIL_ADDRESS)
    sender = _text(properties, ids.PID_SENDER_NAME, ids.PID_SENT_REPRESENTING_NAME)
    headers = {
        "From": f"{sender} <{address}>" if "@" in address else sender,
        "To": _text(properties, ids.PID_DISPLAY_TO),
        "Cc": _text(properties, ids.PID_DISPLAY_CC),
        "Date": format_datetime(sent) if sent else "",
    }
    mail = Mail(_text(properties, ids.PID_SUBJECT), headers, _body(properties))
    for item in storage.iter_attachment_storages():
        _attach(mail, item)
    return mail


def _body(properties: Properties) -> list[Block]:
    markup = _text(properties, ids.PID_BODY_HTML)
    if data := properties.binary_prop_value(ids.PID_HTML):
        markup = decode(data, properties.body_encoding)
    return all_blocks(markup) or paragraphs(_text(properties, ids.PID_BODY))


def _attach(mail: Mail, storage: Storage) -> None:
    attachment = Attachment(storage)
    name = attachment.file_name or _text(
        attachment.properties, ids.PID_ATTACH_FILENAME, ids.PID_DISPLAY_NAME
    )
    is_shown_picture = (attachment.mime_type or "").startswith("image/") and bool(
        attachment.properties.int_prop_value(ids.PID_ATTACH_FLAGS)
    )
    for inner in storage.storages:
        if inner.name == _EMBEDDED_MESSAGE and any("properties" in s.name for s in inner.streams):
            mail.attachments.append((name, _mail(inner, _EMBEDDED_HEADER_BYTES)))
    if attachment.file_bytes and not is_shown_picture:
        mail.attachments.append((name, attachment.file_bytes))


def _text(properties: Properties, *choices: int) -> str:
    return clean(next(filter(None, map(properties.str_prop_value, choices)), ""))
