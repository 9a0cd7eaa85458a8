"""An e-mail, whatever format it came from."""

from dataclasses import dataclass, field

from citewell_knowledge.document import Block


@dataclass(slots=True)
class Mail:
    subject: str
    headers: dict[str, str]
    body: list[Block]
    attachments: list[tuple[str, "bytes | Mail"]] = field(default_factory=list)
