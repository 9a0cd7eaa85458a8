"""Reads the files attached to a message with the knowledge parsers."""

import base64
from dataclasses import dataclass

from anyio import from_thread, to_thread

from citewell_assistant.events import Attachment
from citewell_assistant.settings import AssistantSettings
from citewell_assistant.transcript import storable
from citewell_core.errors import Invalid, TooLarge
from citewell_core.installation import Installation
from citewell_core.parsing import attachment_parser, parse_content
from citewell_knowledge.errors import UnreadableDocument
from citewell_knowledge.markdown import to_markdown


@dataclass(frozen=True, slots=True)
class AttachedFile:
    name: str
    content: bytes
    text: str


async def read_attachments(
    installation: Installation, attachments: list[Attachment]
) -> list[AttachedFile]:
    megabytes = installation.settings_of(AssistantSettings).chat_attachment_megabytes
    if sum(len(each.data) for each in attachments) * 3 // 4 > megabytes * 1024 * 1024:
        raise TooLarge(
            f"The attachments of one message may hold {megabytes} MB. Add larger files as sources."
        )
    return [await to_thread.run_sync(_read, installation, each) for each in attachments]


def _read(installation: Installation, attachment: Attachment) -> AttachedFile:
    try:
        # A browser's FileReader puts "data:…;base64," in front.
        encoded = "".join(attachment.data.rpartition(",")[2].split())
        content = base64.b64decode(encoded, validate=True)
    except ValueError:
        raise Invalid(f"{attachment.name}: the data is not Base64.") from None
    options = installation.settings.parse_options
    try:
        document = parse_content(
            installation,
            content,
            attachment.name,
            options,
            lambda _: from_thread.check_cancelled(),
            attachment_parser,
        )
    except UnreadableDocument as error:
        raise Invalid(f"{attachment.name}: {error}") from None
    return AttachedFile(attachment.name, content, storable(to_markdown(document)))
