"""Blends a cross-encoder's verdicts into the fused order, and turns them into a confidence."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from citewell_knowledge.analysis import readable_name, well_formed
from citewell_knowledge.index.base import ChunkKey
from citewell_knowledge.index.types import Hit
from citewell_knowledge.reranker import Reranker

RERANKED = 20
# Under this confidence, hits are taken not to answer. It is reached at the logit or score below.
LOW_CONFIDENCE = 0.5
DOUBTFUL_LOGIT = -5.0
DOUBTFUL_SCORE = 0.3


class Reranking(NamedTuple):
    model: Reranker
    names: Callable[[Collection[str]], Mapping[str, str]]  # From build ids to sources' names.

    def apply(
        self, hits: Sequence[Hit], lifts: Counter[ChunkKey], queries: Sequence[str], share: float
    ) -> list[Hit] | None:
        """The mean verdict on `queries` makes `share` of each score. None if the model declines."""
        read = hits[:RERANKED]
        names = self.names({hit.build_id for hit in read})
        texts = [f"{readable_name(names.get(hit.build_id, ''))}\n{hit.chunk.text}" for hit in read]
        readings = []
        for query in queries:
            logits = self.model.logits(query, [*map(well_formed, texts)]) if texts else None
            if logits is None:
                return None
            readings.append(logits + [-math.inf] * (len(hits) - len(read)))

        def judged(hit: Hit, *logits: float) -> Hit:
            logit = sum(logits) / len(logits)
            # A gentler curve than the model's own, which flattens all but the best hits to zero.
            verdict = _sigmoid(logit / 4) + lifts[ChunkKey(hit.build_id, hit.position)]
            score = (1 - share) * hit.score + share * verdict
            return replace(hit, score=score, confidence=_sigmoid((logit - DOUBTFUL_LOGIT) / 3))

        return sorted(map(judged, hits, *readings), key=lambda hit: -hit.score)


def with_confidence_by_score(hit: Hit) -> Hit:
    """For a search without a reranker."""
    return replace(hit, confidence=_sigmoid(10 * (hit.score - DOUBTFUL_SCORE)))


def _sigmoid(value: float) -> float:
    return (1 + math.tanh(value / 2)) / 2
