"""What every index back end does."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from citewell_knowledge.document import Box, Chunk
from citewell_knowledge.embedders.base import EmbedderSpec
from citewell_knowledge.index.base import ChunkKey, Field, IndexMismatch, Keywords
from citewell_knowledge.index.types import Scope
from support.builds import make_build, scope_of

OTHER_MODEL = EmbedderSpec(model="other/model")


def keywords(term, field=Field.STEMS, phrase=()):
    return Keywords({(field, term): 1.0}, phrase)


def test_an_empty_index_answers_with_nothing(open_index):
    index, absent = open_index(), make_build("a", ["otter"])
    index.remove(["a"])
    assert index.build_ids() == set()
    assert index.matching(keywords("otter"), scope_of(absent), 5) == {}
    assert index.nearest(absent.vectors[0], scope_of(absent), 5, [ChunkKey("a", 0)]) == {}
    assert index.chunks([ChunkKey("a", 0)]) == {}


def test_chunks_come_back_as_they_went_in(open_index):
    chunks = [
        Chunk("A > B > C\nÜber 東京", ("A > B", "C"), 3, (Box(3, 0.125, 0.25, 0.5, 0.75),)),
        Chunk("x | y", sheet="Costs", rows=(2, 9)),
    ]
    open_index().add(make_build("a:b/c", chunks))
    keys = [ChunkKey("a:b/c", 0), ChunkKey("a:b/c", 1)]
    assert open_index().chunks(keys) == dict(zip(keys, chunks, strict=True))


def test_an_open_reader_sees_each_change_at_once(open_index):
    reader, writer = open_index(), open_index()
    first, second = make_build("a", ["otter"]), make_build("b", ["otter", "heron"])
    scope = scope_of(first, second)
    for build, expected in ((first, 1), (second, 3)):
        writer.add(build)
        assert len(reader.nearest(first.vectors[0], scope, 9, [])) == expected
    writer.remove(["a", "unknown"])
    assert reader.build_ids() == {"b"}
    assert list(reader.matching(keywords("otter"), scope, 9)) == [("b", 0)]
    assert reader.chunks([ChunkKey("a", 0)]) == {}


def test_adding_again_overwrites_the_labels_and_nothing_else(open_index):
    index, build = open_index(), make_build("a", ["otter", "heron"], name="river.txt")
    index.add(build)
    index.add(replace(build, name="lake.txt", description="About wetland"))
    scope = scope_of(build)
    assert index.matching(keywords("river", Field.NAME), scope, 9) == {}
    assert len(index.matching(keywords("lake", Field.NAME), scope, 9)) == 2
    assert len(index.matching(keywords("wetland", Field.ABOUT), scope, 9)) == 2
    assert len(index.nearest(build.vectors[0], scope, 9, [])) == 2


def test_the_scope_applies_before_either_ranking(open_index):
    index = open_index()
    hidden = make_build("hidden", ["otter otter otter"] * 40)
    hidden.vectors[:] = hidden.vectors[0]
    visible = make_build("visible", ["an otter among many other words"] * 3)
    index.add(hidden)
    index.add(visible)
    matches = index.matching(keywords("otter"), scope_of(visible), 2)
    near = index.nearest(hidden.vectors[0], scope_of(visible), 2, [ChunkKey("hidden", 0)])
    assert [key.build_id for key in (*matches, *near)] == ["visible"] * 4
    assert index.matching(keywords("otter"), scope_of(), 2) == {}
    assert index.nearest(hidden.vectors[0], scope_of(), 2, []) == {}


@pytest.mark.parametrize("better_but_hidden", [1, 40])
def test_a_scope_may_hold_more_builds_than_one_terms_query(open_index, better_but_hidden):
    index, build = open_index(), make_build("last", ["an otter swims"])
    hidden = make_build("hidden", ["otter"] * better_but_hidden)
    hidden.vectors[:] = hidden.vectors[0]
    index.add(build)
    index.add(hidden)
    scope = Scope("default", dict.fromkeys([*map(str, range(66_000)), "last"], 0.0), frozenset())
    assert list(index.matching(keywords("otter"), scope, 5)) == [("last", 0)]
    assert list(index.nearest(hidden.vectors[0], scope, 5, [])) == [("last", 0)]


def test_cosines_agree_with_exact_arithmetic(open_index):
    index, build = open_index(), make_build("a", ["otter"] * 50)
    index.add(build)
    exact = build.vectors @ build.vectors[7]
    farthest = ChunkKey("a", int(np.argmin(exact)))
    found = index.nearest(build.vectors[7], scope_of(build), 3, [farthest])
    assert len(found) == 4
    assert next(iter(found)) == ("a", 7)
    assert farthest in found
    assert found == pytest.approx({key: exact[key.position] for key in found}, abs=0.02)


def test_each_build_has_its_own_floor(open_index):
    index, strict, lax = open_index(), make_build("a", ["x"] * 30), make_build("b", ["x"] * 2)
    index.add(strict)
    index.add(lax)
    scope = Scope("default", {"a": 0.9, "b": 0.0}, frozenset())
    found = index.nearest(strict.vectors[4], scope, 3, [ChunkKey("a", 5)])
    assert set(found) == {("a", 4), ("b", 0), ("b", 1)}


def test_keyword_scores_are_weighted_bm25(open_index):
    index, build = open_index(), make_build("a", ["otter swims", "heron waits", "carp hides"])
    index.add(build)
    weights = {(Field.STEMS, "otter"): 1.0, (Field.STEMS, "heron"): 2.0}
    rarity = np.log(1 + 2.5 / 1.5)
    found = index.matching(Keywords(weights), scope_of(build), 5)
    assert found == pytest.approx({("a", 1): 2 * rarity, ("a", 0): rarity}, rel=0.01)


def test_a_phrase_needs_its_words_in_order(open_index):
    index, build = open_index(), make_build("a", ["the red kite", "kite, red", "red old kite"])
    index.add(build)
    found = index.matching(keywords("absent", phrase=("red", "kite")), scope_of(build), 5)
    assert list(found) == [("a", 0)]


def test_writers_may_start_together(open_index):
    def write(build_id):
        open_index().add(make_build(build_id, ["otter"]))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, "abcd"))
    assert open_index().build_ids() == set("abcd")


def test_another_model_is_refused(open_index):
    open_index().add(make_build("a", ["otter"]))
    with pytest.raises(IndexMismatch, match=r"all-MiniLM-L6-v2.*other/model.*citewell reindex"):
        open_index(OTHER_MODEL).add(make_build("b", ["otter"]))
    assert open_index().build_ids() == {"a"}
