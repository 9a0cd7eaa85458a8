"""Dictation into the chat's composer."""

from typing import Annotated

from fastapi import APIRouter, File, UploadFile

from citewell_api.dependencies import Caller
from citewell_api.middleware.named_limit import FORM_BYTES
from citewell_core.installation import commit
from citewell_core.providers.dictation import (
    MAX_AUDIO_BYTES,
    Dictation,
    Transcript,
    dictation,
    transcriber,
)
from citewell_core.schema import LongText, Name, Schema

router = APIRouter(prefix="/assistant", tags=["Chat"])


class Recording(Schema):
    file: UploadFile
    project_id: Name | None = None
    text: LongText = ""


@router.get("/dictation")
def get_dictation(ctx: Caller) -> Dictation:
    return dictation(ctx)


@router.post("/transcribe", max_body_size=MAX_AUDIO_BYTES + FORM_BYTES)
def transcribe(ctx: Caller, form: Annotated[Recording, File()]) -> Transcript:
    """`text` is what has been written so far. It and the project's agents guide the model."""
    prepared, audio = transcriber(ctx, form.project_id, form.text), form.file
    commit(ctx.db)  # Frees the connection while the provider works.
    content = audio.file.read(MAX_AUDIO_BYTES + 1)
    return prepared.transcribe(content, audio.filename or "", audio.content_type or "")
