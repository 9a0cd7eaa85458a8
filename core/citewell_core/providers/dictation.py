"""Turns a recording into text, through an OpenAI-compatible transcription endpoint."""

from dataclasses import dataclass
from pathlib import PurePath

from citewell_core import rate_limits
from citewell_core.agents.reading import list_agents
from citewell_core.context import Context
from citewell_core.errors import Invalid, TooLarge, Unavailable
from citewell_core.people.permissions import Permission
from citewell_core.providers.connection import ChatProvider, provider_failure, sync_client
from citewell_core.providers.special import SpecialProviderSettings, special_provider
from citewell_core.schema import Schema
from citewell_knowledge.parsers.options import MEGABYTE

MAX_AUDIO_BYTES = 25 * MEGABYTE

_FORMATS = ("flac", "m4a", "mp3", "mp4", "mpeg", "mpga", "ogg", "wav", "webm")
_TERMS = "Citewell, knowledge source, chunk, citation, agent, guardrail, test suite, MCP, Dagster"
_PER_MINUTE = 30
# Whisper models read only the last 224 tokens of a prompt.
_NAME_CHARACTERS = 300
_TEXT_CHARACTERS = 300


class Dictation(Schema):
    available: bool


class Transcript(Schema):
    text: str


@dataclass(frozen=True, slots=True)
class Transcriber:
    """Needs no transaction while it waits for the provider."""

    provider: ChatProvider
    prompt: str

    def transcribe(self, audio: bytes, filename: str, media_type: str) -> Transcript:
        import openai

        if len(audio) > MAX_AUDIO_BYTES:
            raise TooLarge(f"A recording may be at most {MAX_AUDIO_BYTES // MEGABYTE} MB.")
        if not audio:
            raise Invalid("The recording is empty.")
        client = sync_client(self.provider).with_options(max_retries=0)
        try:
            answer = client.audio.transcriptions.create(
                file=(f"recording.{_format(filename, media_type)}", audio),
                model=self.provider.model,
                prompt=self.prompt,
                response_format="json",
            )
        except openai.BadRequestError as error:
            reason = provider_failure(self.provider, error)
            raise Invalid(f"The recording could not be transcribed. {reason}") from None
        except openai.OpenAIError as error:
            raise provider_failure(self.provider, error) from None
        # The SDK passes on whatever an answer of 200 holds, a proxy's page included.
        if not isinstance(text := getattr(answer, "text", None), str):
            raise Unavailable("The model provider's answer held no transcript.")
        return Transcript(text=text.strip())


def dictation(ctx: Context) -> Dictation:
    settings = ctx.installation.settings_of(SpecialProviderSettings)
    return Dictation(available=bool(settings.transcription_model))


def transcriber(ctx: Context, project_id: str | None, text_so_far: str) -> Transcriber:
    """The prompt ends with the user's own words, which keeps the model in their language."""
    ctx.actor.require(Permission.CHAT)
    settings = ctx.installation.settings_of(SpecialProviderSettings)
    if not settings.transcription_model:
        raise Unavailable(
            "Dictation is off. An administrator can set CITEWELL_TRANSCRIPTION_MODEL."
        )
    rate_limits.take(ctx.installation, f"dictation:{ctx.actor.id}", _PER_MINUTE, 60, "recordings")
    agents = list_agents(ctx, project_id) if project_id else []
    names = ", ".join(agent.name for agent in agents)[:_NAME_CHARACTERS]
    provider = special_provider(
        ctx.installation,
        ctx.db,
        settings.transcription_model,
        settings.transcription_base_url,
        settings.transcription_api_key,
        settings.transcription_seconds,
    )
    parts = (_TERMS, names, text_so_far.strip()[-_TEXT_CHARACTERS:])
    return Transcriber(provider, "\n".join(filter(None, parts)))


def _format(filename: str, media_type: str) -> str:
    """Providers go by the file's extension, which a browser's nameless recording lacks."""
    subtype = media_type.partition(";")[0].rpartition("/")[2].strip().removeprefix("x-")
    for named in (PurePath(filename).suffix[1:].lower(), subtype.lower()):
        if named in _FORMATS:
            return named
    raise Invalid(f"This is not a recording in a known format: {', '.join(_FORMATS)}.")
