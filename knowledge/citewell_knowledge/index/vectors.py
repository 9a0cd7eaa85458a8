"""The embedded index's vectors: a file per build, scanned exactly as int8."""

import os
import threading
from bisect import bisect_right
from collections.abc import Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import compress, filterfalse, repeat
from pathlib import Path
from weakref import WeakKeyDictionary

import numkong
import numpy as np
from numpy.typing import NDArray

from citewell_knowledge.cores import usable_cores
from citewell_knowledge.embedders.base import Vectors
from citewell_knowledge.index.base import ChunkKey, Scores
from citewell_knowledge.index.types import Scope

# Untouched pages of a slab take no memory, so a small index stays small.
SLAB_ROWS = 32_768
# Scanning this many unwanted rows costs less than another call, which must regain Python's lock.
BRIDGED_ROWS = 1024

_CORES = ThreadPoolExecutor(min(4, usable_cores()), "scan")  # Memory feeds no more.


class VectorFiles:
    """A file holds a build's int8 rows and then a float32 scale for each row."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def path(self, build_id: str) -> Path:
        return self._folder / build_id.encode().hex()

    def write(self, build_id: str, vectors: Vectors) -> None:
        """Durable on return, and never seen in part."""
        codes, scales = quantise(vectors)
        partial = self._folder / "partial"  # Writers take turns, so one name is enough.
        with partial.open("wb") as file:
            file.write(codes.data)
            file.write(scales.data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(self.path(build_id))
        if os.name == "posix":
            folder = os.open(self._folder, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    def read(self, build_id: str, dimensions: int) -> tuple[NDArray[np.int8], Vectors]:
        data = self.path(build_id).read_bytes()
        rows = len(data) // (dimensions + 4)
        codes = np.frombuffer(data, np.int8, rows * dimensions).reshape(rows, dimensions)
        return codes, np.frombuffer(data, np.float32, offset=codes.size)

    def keep_only(self, build_ids: Collection[str]) -> None:
        kept = set(map(self.path, build_ids))
        for path in set(self._folder.iterdir()) - kept:
            path.unlink()


def quantise(vectors: Vectors) -> tuple[NDArray[np.int8], Vectors]:
    """Codes and a scale per row, such that codes times scale is nearly the row."""
    scales = np.maximum(np.abs(vectors).max(axis=1), 1e-12).astype(np.float32) / 127
    return np.rint(vectors / scales[:, None]).astype(np.int8, order="C"), scales


@dataclass(eq=False)
class _Slab:
    """Builds laid end to end, so that one call scans many. Rows once written never change."""

    codes: NDArray[np.int8]
    scales: Vectors
    builds: list[str] = field(default_factory=list)
    bounds: list[int] = field(default_factory=lambda: [0])  # Each build's first row, then the end.

    @property
    def used(self) -> int:
        return self.bounds[-1]


class _View:
    """A scope's rows: the stretches of slabs to scan, and whose each scanned row is.

    Made anew after every upload, so no step takes the builds one by one in Python.
    """

    def __init__(self, slabs: Sequence[_Slab], scope: Scope) -> None:
        self._size = 0
        self._stretches: list[tuple[_Slab, slice, int]] = []  # With its first row in the view.
        self._owners: list[str] = []
        self._first_rows: list[int] = []
        for slab in slabs:
            bounds = np.array(slab.bounds)
            wanted = np.flatnonzero(list(map(scope.floors.__contains__, slab.builds)))
            far = np.flatnonzero(bounds[wanted[1:]] - bounds[wanted[:-1] + 1] > BRIDGED_ROWS)
            for near in filter(len, np.split(wanted, far + 1)):
                first, end = near[0], near[-1] + 1
                rows = slice(slab.bounds[first], slab.bounds[end])
                self._stretches.append((slab, rows, self._size))
                self._owners += slab.builds[first:end]
                self._first_rows += (bounds[first:end] - rows.start + self._size).tolist()
                self._size += rows.stop - rows.start
        self.starts = dict(zip(self._owners, self._first_rows, strict=True))
        self._lengths = np.diff([*self._first_rows, self._size])
        # The least cosine that counts, which no row of a bridged build reaches.
        self._least = np.fromiter(map(scope.floors.get, self._owners, repeat(np.inf)), np.float32)
        self._least[self._least == 0] = -np.inf

    def key(self, row: int) -> ChunkKey:
        owner = bisect_right(self._first_rows, row) - 1
        return ChunkKey(self._owners[owner], row - self._first_rows[owner])

    def cosines(self, vector: Vectors) -> Vectors:
        """One per row; minus infinity for a row below its floor or outside the scope."""
        query, [scale] = quantise(vector[None])
        cosines = np.empty(self._size, np.float32)

        def scan(stretch: tuple[_Slab, slice, int]) -> None:
            slab, rows, first = stretch
            out = cosines[first : first + rows.stop - rows.start]
            numkong.cdist(query, slab.codes[rows], metric="dot", out=out[None])
            out *= slab.scales[rows] * scale

        list((_CORES.map if self._size > SLAB_ROWS else map)(scan, self._stretches))
        if np.any(self._least > -np.inf):
            np.putmask(cosines, cosines < self._least.repeat(self._lengths), -np.inf)
        return cosines


class VectorScan:
    """Keeps in memory the vectors of the builds that were searched, reading each file once."""

    def __init__(self, files: VectorFiles, slab_rows: int = SLAB_ROWS) -> None:
        self._files = files
        self._slab_rows = slab_rows
        self._slabs: list[_Slab] = []
        self._views: WeakKeyDictionary[Scope, _View] = WeakKeyDictionary()
        self._lock = threading.Lock()

    @property
    def rows(self) -> int:
        return sum(slab.used for slab in self._slabs)

    def nearest(
        self, vector: Vectors, scope: Scope, limit: int, also: Iterable[ChunkKey]
    ) -> Scores:
        view = self._view(scope, len(vector))
        cosines = view.cosines(vector)
        keys = {row: view.key(row) for row in _best_rows(cosines, limit)}
        keys |= {view.starts[k.build_id] + k.position: k for k in also if k.build_id in view.starts}
        found = zip(keys.values(), cosines[list(keys)].tolist(), strict=True)
        return {key: cosine for key, cosine in found if cosine > -np.inf}

    def _view(self, scope: Scope, dimensions: int) -> _View:
        with self._lock:
            view = self._views.get(scope)
            if view is None:
                complete = self._load(scope, dimensions)
                view = _View(self._slabs, scope)
                if complete:  # A missing build may still arrive, during a reindex.
                    self._views[scope] = view
            return view

    def _load(self, scope: Scope, dimensions: int) -> bool:
        loaded = set().union(*(slab.builds for slab in self._slabs))
        complete = True
        for build_id in filterfalse(loaded.__contains__, scope.floors):
            try:
                self._append(build_id, *self._files.read(build_id, dimensions))
            except FileNotFoundError:
                complete = False
        return complete

    def _append(self, build_id: str, codes: NDArray[np.int8], scales: Vectors) -> None:
        if not self._slabs or self._slabs[-1].used + len(codes) > len(self._slabs[-1].codes):
            size = max(self._slab_rows, len(codes))
            self._slabs.append(
                _Slab(np.empty((size, codes.shape[1]), np.int8), np.empty(size, np.float32))
            )
        slab = self._slabs[-1]
        rows = slice(slab.used, slab.used + len(codes))
        slab.codes[rows], slab.scales[rows] = codes, scales
        slab.builds.append(build_id)
        slab.bounds.append(rows.stop)

    def keep_only(self, build_ids: Collection[str]) -> None:
        """Free the slabs that are mostly removed builds; the rest is read again when searched."""

        def worth_keeping(slab: _Slab) -> bool:
            live = compress(np.diff(slab.bounds).tolist(), map(build_ids.__contains__, slab.builds))
            return bool(2 * sum(live) >= slab.used)

        with self._lock:
            kept = list(filter(worth_keeping, self._slabs))
            if len(kept) < len(self._slabs):
                self._slabs = kept
                self._views.clear()


def _best_rows(cosines: Vectors, limit: int) -> list[int]:
    # A sample's best values bound the true ones from below, which spares ordering most rows.
    sample = cosines[::16]
    bound = np.partition(sample, -limit)[-limit] if len(sample) > limit else -np.inf
    rows = np.flatnonzero(cosines >= max(bound, -2))  # No cosine is so low, but minus infinity is.
    if len(rows) > limit:
        rows = rows[np.argpartition(cosines[rows], -limit)[-limit:]]
    return list(rows[np.argsort(-cosines[rows], kind="stable")].tolist())
