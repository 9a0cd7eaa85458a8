"""E-mail: the subject is the heading, and each attachment is a section below it."""

from citewell_knowledge.document import Block, BlockKind, Document
from citewell_knowledge.errors import UnreadableDocument
from citewell_knowledge.parsers import extension_of
from citewell_knowledge.parsers.decoding import one_line
from citewell_knowledge.parsers.embedded import parse_embedded, unplaced
from citewell_knowledge.parsers.mail.message import Mail
from citewell_knowledge.parsers.mail.mime import read_mime
from citewell_knowledge.parsers.mail.outlook import read_outlook
from citewell_knowledge.parsers.options import ParseJob
from citewell_knowledge.parsers.signatures import OLE

_DEEPEST_NESTING = 10
_MOST_ATTACHMENTS = 500


def parse(job: ParseJob) -> Document:
    data = job.path.read_bytes()
    mail = read_outlook(data) if data.startswith(OLE) else read_mime(data)
    return _Reader(job).document(mail, depth=0)


class _Reader:
    def __init__(self, job: ParseJob) -> None:
        self._job = job
        self._attachments = 0

    def document(self, mail: Mail, depth: int) -> Document:
        subject = one_line(mail.subject)
        lines = [f"{name}: {one_line(value)}" for name, value in mail.headers.items() if value]
        blocks = [
            Block(BlockKind.HEADING, subject, 1),
            Block(BlockKind.PARAGRAPH, "\n".join(lines)),
        ]
        blocks += (unplaced(block, 1) for block in mail.body)
        warnings: list[str] = []
        for index, (given_name, content) in enumerate(mail.attachments):
            self._job.report(index / len(mail.attachments))
            name = one_line(given_name)
            try:
                attached = self._attached(name, content, depth + 1)
            except UnreadableDocument as refusal:
                warnings.append(f'The attachment "{name}" was left out. {refusal}')
                continue
            blocks.append(Block(BlockKind.HEADING, f"Attachment: {name}", 2))
            blocks += (unplaced(block, 2) for block in attached.blocks)
            warnings += (f'In the attachment "{name}": {warning}' for warning in attached.warnings)
        kept = tuple(block for block in blocks if block.text or block.table)
        return Document(kept, title=subject or None, warnings=tuple(warnings))

    def _attached(self, name: str, content: bytes | Mail, depth: int) -> Document:
        self._attachments += 1
        if depth > _DEEPEST_NESTING or self._attachments > _MOST_ATTACHMENTS:
            raise UnreadableDocument(
                f"The limit is {_MOST_ATTACHMENTS} attachments, {_DEEPEST_NESTING} levels deep."
            )
        if isinstance(content, Mail):
            return self.document(content, depth)
        if extension_of(name) in (".eml", ".msg") and not content.startswith(OLE):
            return self.document(read_mime(content), depth)
        return parse_embedded(content, name, self._job.options, self._job.report)
