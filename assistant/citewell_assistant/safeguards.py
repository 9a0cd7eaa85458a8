"""Keeps a model from looping, and the user from an empty answer."""

from citewell_assistant.transcript import Call, readable_arguments
from citewell_core.conversations.schemas import ToolStep

CUT_OFF = "*The answer was cut off by the model's limits.*"
INTERRUPTED = "[This was cut off before it finished.]"
_MAX_REPEATS = 3


class LoopGuard:
    def __init__(self, max_rounds: int) -> None:
        self.ending: str | None = None
        """Set when the turn must end, to what the user is told."""
        self._max_rounds = max_rounds
        self._rounds = 0
        self._last: object = None
        self._repeats = 0
        self._warned_in: int | None = None

    def next_round(self, cut_off: bool) -> None:
        self._rounds += 1
        if cut_off:  # The arguments may be incomplete, even if they parse.
            self.ending = CUT_OFF
        elif self._rounds > self._max_rounds:
            self.ending = (
                f"I stopped at the limit of {self._max_rounds} rounds of tool calls. "
                "Ask me to continue if there is more to do."
            )

    def objection(self, call: Call) -> str | None:
        """Why this call must not run, in words for the model."""
        if self.ending:
            return "Not run: the turn has ended."
        this = (call.name, readable_arguments(call.arguments))
        if this != self._last:
            self._last, self._repeats, self._warned_in = this, 0, None
        self._repeats += 1
        if self._repeats <= _MAX_REPEATS:
            return None
        self._warned_in = self._warned_in or self._rounds
        if self._rounds > self._warned_in:
            self.ending = "I stopped because I kept repeating the same step. Try rephrasing."
        return "Not run: this same call has been repeated three times. Answer with what you have."


def fixed_reply(steps: list[ToolStep]) -> str:
    """For a model that ends its turn with no text."""
    if failed := [step for step in steps if step.status == "failed"]:
        return f"The step `{failed[-1].name}` failed. {failed[-1].error}"
    if steps and steps[-1].status == "canceled":
        return "The action was not performed."
    if steps:
        return "The steps above have finished, but the model gave no answer."
    return "The model gave no answer. Please try again."
