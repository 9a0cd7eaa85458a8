import json
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
import tantivy
from hypothesis import given
from hypothesis import strategies as st

import support
from citewell_knowledge.embedders.base import EmbedderSpec
from citewell_knowledge.errors import PassingFault
from citewell_knowledge.index import vectors
from citewell_knowledge.index.base import Field, Keywords
from citewell_knowledge.index.embedded import EmbeddedIndex
from support.builds import make_build, random_vectors, scope_of

OTTER = Keywords({(Field.STEMS, "otter"): 1.0})
ENDLESS_WRITER = """
import itertools, sys
from pathlib import Path
from citewell_knowledge.embedders.base import EmbedderSpec
from citewell_knowledge.index.embedded import EmbeddedIndex
from support.builds import make_build

index = EmbeddedIndex(Path(sys.argv[1]), EmbedderSpec())
for number in itertools.count():
    index.add(make_build("rewritten", ["otter"] * 5))
    index.add(make_build(f"{sys.argv[2]}-{number}", ["otter"] * 5))
    print(f"{sys.argv[2]}-{number}", flush=True)
"""


@pytest.fixture
def index(tmp_path):
    return EmbeddedIndex(tmp_path / "index", EmbedderSpec())


def test_killed_writers_lose_nothing_and_block_nobody(index, tmp_path):
    moments, acknowledged = random.Random(1), {"rewritten"}
    for round_ in range(3):
        writers = [
            subprocess.Popen(
                [sys.executable, "-c", ENDLESS_WRITER, tmp_path / "index", f"{round_}{name}"],
                cwd=Path(support.__file__).parent.parent,
                stdout=subprocess.PIPE,
                text=True,
            )
            for name in "ab"
        ]
        try:
            acknowledged.add(writers[0].stdout.readline().strip())
            time.sleep(moments.uniform(0.05, 0.3))  # Not a wait: it picks the moment of death.
        finally:
            for writer in writers:
                writer.kill()
                acknowledged.update(writer.communicate()[0].split())
        index.add(make_build("rewritten", ["otter"] * 5))

        present = [make_build(build_id, ["otter"] * 5) for build_id in index.build_ids()]
        assert acknowledged <= {build.id for build in present}
        scope, everything = scope_of(*present), 5 * len(present)
        assert len(index.matching(OTTER, scope, 2 * everything)) == everything
        assert len(index.nearest(present[0].vectors[0], scope, 2 * everything, [])) == everything

    index.remove(index.build_ids())
    left = [path.name for path in (tmp_path / "index").glob("*/*") if path.name[0] != "."]
    assert left == ["meta.json"]


def test_a_deleted_index_says_so_and_can_be_filled_again(index, tmp_path):
    index.add(make_build("lost", ["otter"]))
    shutil.rmtree(tmp_path / "index")
    with pytest.raises(PassingFault, match="citewell reindex"):
        index.build_ids()
    index.add(make_build("new", ["otter"]))
    assert index.build_ids() == {"new"}


def test_segments_do_not_pile_up(index, tmp_path):
    for number in range(30):
        index.add(make_build(str(number), ["otter"]))
    manifest = json.loads((tmp_path / "index/keywords/meta.json").read_text())
    assert len(manifest["segments"]) <= 8
    assert len(list((tmp_path / "index/keywords").glob("*.store"))) <= 8


def test_a_reader_reads_each_build_once(index, tmp_path):
    old, new = make_build("old", ["otter"]), make_build("new", ["otter"])
    index.add(old)
    index.nearest(old.vectors[0], scope_of(old), 5, [])
    [old_file] = (tmp_path / "index/vectors").iterdir()
    old_file.unlink()
    index.add(new)
    assert len(index.nearest(old.vectors[0], scope_of(old, new), 5, [])) == 2


def test_what_survives_a_freed_slab_is_still_found(index):
    kept, dropped = make_build("kept", ["otter"]), make_build("dropped", ["otter"] * 9)
    index.add(kept)
    index.add(dropped)
    scope = scope_of(kept, dropped)
    assert len(index.nearest(kept.vectors[0], scope, 20, [])) == 10
    index.remove(["dropped"])
    assert list(index.nearest(kept.vectors[0], scope, 20, [])) == [("kept", 0)]


@given(st.lists(st.tuples(st.integers(1, 150), st.booleans()), max_size=8), st.integers(1, 12))
def test_the_scan_equals_brute_force_across_slabs(tmp_path_factory, layout, limit):
    builds = [make_build(str(i), ["x"] * size) for i, (size, _) in enumerate(layout)]
    visible = [build for build, (_, shown) in zip(builds, layout, strict=True) if shown]
    files = vectors.VectorFiles(tmp_path_factory.mktemp("vectors"))
    for build in builds:
        files.path(build.id).write_bytes(b"".join(map(bytes, vectors.quantise(build.vectors))))
    scan, [query] = vectors.VectorScan(files, slab_rows=128), random_vectors("query", 1)
    scan.nearest(query, scope_of(*builds), 1, [])

    with patch.object(vectors, "BRIDGED_ROWS", 40):
        found = scan.nearest(query, scope_of(*visible), limit, [])

    exact = {(b.id, i): cos for b in visible for i, cos in enumerate(b.vectors @ query)}
    assert found == pytest.approx({key: exact[key] for key in found}, abs=0.005)
    best = sorted(exact.values(), reverse=True)[:limit]
    assert np.allclose(list(found.values()), best, atol=0.005)


@pytest.mark.parametrize("seed", range(4))
def test_purging_leaves_no_deleted_chunk_in_any_file_and_keeps_the_rest(index, tmp_path, seed):
    chance, keywords = random.Random(seed), tmp_path / "index/keywords"
    sizes = {str(number): chance.choice([1, 3, 200]) for number in range(9 + 3 * seed)}
    for build_id, size in sizes.items():
        index.add(make_build(build_id, ["otter"] * size))
    for _ in range(2):
        doomed = chance.sample(sorted(sizes), 2)
        index.remove(doomed)
        index.purge()
        sizes = {build_id: size for build_id, size in sizes.items() if build_id not in doomed}

        # This count includes the chunks that are only marked as deleted.
        held = tantivy.Index.open(str(keywords)).searcher().doc_freq("words", "otter")
        assert (held, index.build_ids()) == (sum(sizes.values()), sizes.keys())
        segments = json.loads((keywords / "meta.json").read_text())["segments"]
        assert len(list(keywords.glob("*.store"))) == len(segments)
