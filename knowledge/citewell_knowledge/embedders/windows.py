"""How much text a model reads, and how a source's name shares that room with a chunk."""

from collections.abc import Sequence

from tokenizers import Tokenizer

from citewell_knowledge.analysis import readable_name
from citewell_knowledge.embedders.base import DEFAULT_MODEL
from citewell_knowledge.embedders.model_files import model_config, model_file

NAME_TOKENS = 16
# The default model's ONNX export omits the file that says how it was trained.
DEFAULT_MODEL_TOKENS = 256
USUAL_TOKENS = 512


class TokenizerWindow:
    """The window of a local model, counted by its own tokenizer."""

    def __init__(self, model: str) -> None:
        self._tokenizer = Tokenizer.from_file(str(model_file(model, "tokenizer.json")))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._room = _max_tokens(model) - self._tokenizer.num_special_tokens_to_add(False)

    @property
    def size(self) -> int:
        return self._room - NAME_TOKENS

    def count(self, texts: Sequence[str]) -> list[int]:
        encodings = self._tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)
        return [len(encoding) for encoding in encodings]

    def label(self, source_name: str) -> str:
        """What precedes each of a source's chunks: as much of its name as is set aside for it."""
        name = readable_name(source_name)
        offsets = self._tokenizer.encode(name, add_special_tokens=False).offsets
        return name if len(offsets) <= NAME_TOKENS else name[: offsets[NAME_TOKENS - 1][1]]

    def token_ids(self, text: str) -> list[int]:
        """The model's input: the text cut to the window, between its special tokens."""
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        encoding.truncate(self._room)
        return list(self._tokenizer.post_process(encoding).ids)


class ByteWindow:
    """OpenAI's window of 8,192 tokens. No token is shorter than a byte, so bytes bound them."""

    size = 8000
    _NAME_CHARACTERS = 45  # Of up to four bytes each.

    def count(self, texts: Sequence[str]) -> list[int]:
        return [len(text.encode(errors="replace")) for text in texts]

    def label(self, source_name: str) -> str:
        return readable_name(source_name)[: self._NAME_CHARACTERS]


def _max_tokens(model: str) -> int:
    if model == DEFAULT_MODEL:
        return DEFAULT_MODEL_TOKENS
    trained = model_config(model, "sentence_bert_config.json").get("max_seq_length")
    if trained:
        return int(trained)
    accepted = model_config(model, "tokenizer_config.json").get("model_max_length", USUAL_TOKENS)
    return int(min(accepted, USUAL_TOKENS))
