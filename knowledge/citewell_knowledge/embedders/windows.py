"""How much text a model reads, and how a source's name shares that room with a chunk."""

import re
from collections.abc import Sequence
from itertools import pairwise

import regex
from tokenizers import Tokenizer

from citewell_knowledge.analysis import is_stop_word, readable_name
from citewell_knowledge.embedders.base import DEFAULT_MODEL
from citewell_knowledge.embedders.model_files import model_config, model_file

NAME_TOKENS = 8
# The default model's ONNX export omits the file that says how it was trained.
DEFAULT_MODEL_TOKENS = 256
USUAL_TOKENS = 512

# Most English models share BERT's vocabulary, or MPNet's, which is the same shifted by four.
_ENGLISH_IDS_OF_THE = (1996, 2000)
_FOREIGN = regex.compile(r"(?V1)[\p{L}--\p{Latin}][[\p{L}\p{M}]--\p{Latin}]+")
_SPELT_OUT = regex.compile(r"(?V1)[\p{L}--[\p{Latin}\p{Han}\p{Hiragana}\p{Katakana}]]{2,6}")
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_FIGURES = re.compile(r"(?: \d+\b){3,}")
_FILLERS = frozenset({"the", "a", "an", "is", "are", "was", "were", "be", "been"})
_YEAR = re.compile(r"(?:19|20)\d\d")


class TokenizerWindow:
    """The window of a local model, counted by its own tokenizer."""

    def __init__(self, model: str) -> None:
        self._tokenizer = Tokenizer.from_file(str(model_file(model, "tokenizer.json")))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._room = _max_tokens(model) - self._tokenizer.num_special_tokens_to_add(False)
        self._english = self._tokenizer.token_to_id("the") in _ENGLISH_IDS_OF_THE

    @property
    def size(self) -> int:
        return self._room - NAME_TOKENS

    def count(self, texts: Sequence[str]) -> list[int]:
        if self._english:
            # `readable` leaves these words out. Counted as English ones, they fill chunks as usual.
            texts = [text if text.isascii() else _SPELT_OUT.sub(" x ", text) for text in texts]
        encodings = self._tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)
        return [len(encoding) for encoding in encodings]

    def readable(self, text: str) -> str:
        """What an English model is given: no punctuation, rows of figures or other scripts.

        They cost it time and tell it nothing. Keyword search sees them all.
        """
        if not self._english:
            return text
        latin = text if text.isascii() else _FOREIGN.sub(" ", text)
        return _FIGURES.sub("", " " + " ".join(_WORD.findall(latin))).strip()

    def abridged(self, passage: str) -> str:
        """Nor articles, forms of "be" and amounts, which hardly move a vector."""
        text = self.readable(passage)
        if not self._english:
            return text
        neighbours = pairwise(["", *text.split()])
        return " ".join(word for before, word in neighbours if _carries_meaning(before, word))

    def label(self, source_name: str) -> str:
        name = self.readable(readable_name(source_name))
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

    def readable(self, text: str) -> str:
        return text.encode(errors="replace")[: self.size].decode(errors="ignore")

    def abridged(self, passage: str) -> str:
        return self.readable(passage)

    def label(self, source_name: str) -> str:
        return readable_name(source_name)[: self._NAME_CHARACTERS]


def _carries_meaning(before: str, word: str) -> bool:
    if word.isdigit():
        names_a_thing = len(word) < 3 and before.isalpha()  # Phase 3, type 2
        return bool(_YEAR.fullmatch(word)) or (
            names_a_thing and not is_stop_word(before.lower(), "en")
        )
    return word == "A" or word.lower() not in _FILLERS  # Vitamin A, Appendix A


def _max_tokens(model: str) -> int:
    if model == DEFAULT_MODEL:
        return DEFAULT_MODEL_TOKENS
    trained = model_config(model, "sentence_bert_config.json").get("max_seq_length")
    if trained:
        return int(trained)
    accepted = model_config(model, "tokenizer_config.json").get("model_max_length", USUAL_TOKENS)
    return int(min(accepted, USUAL_TOKENS))
