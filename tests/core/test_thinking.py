from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from citewell_core.providers.thinking import ThoughtFilter

ANSWERS = {
    " \n<think>a </ b</think>Yes.": "Yes.",
    "<think></think>Write <think> so.": "Write <think> so.",
    "<think>Cut off": "",
    "<think>": "",
    "<thing> stays": "<thing> stays",
    "<th": "<th",
    "Plain </think>": "Plain </think>",
}


@given(st.sampled_from([*ANSWERS]), st.lists(st.integers(0, 40)))
def test_the_answer_is_the_same_wherever_the_stream_is_split(text, cuts):
    thoughts = ThoughtFilter()
    parts = [thoughts.feed(text[start:end]) for start, end in pairwise([0, *sorted(cuts), None])]
    assert "".join(parts) + thoughts.rest() == ANSWERS[text]
