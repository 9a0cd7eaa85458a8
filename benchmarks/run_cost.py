"""Where a small file's processor time goes: Dagster's run, the model, and all the rest.

    python benchmarks/run_cost.py SET [--files 100]

The same files are ingested three times, in turns: by a Dagster run, by the same stages without
Dagster, and only embedded.
"""

import argparse
import gc
import json
import os
import time
from collections import Counter
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from citewell_core.context import acting_as
from citewell_core.ingestion import leases
from citewell_core.ingestion.attempt import attempting
from citewell_core.ingestion.stages import Stages
from citewell_core.installation import Installation
from citewell_core.people.actor import user_id_of
from citewell_core.settings import Settings
from citewell_core.sources.paths import ingest_path
from citewell_pipelines.runner import Runner

WARM_UP_FILES = 3


def enqueue(installation: Installation, file: Path) -> None:
    with installation.transaction() as db:
        admin = user_id_of(db, "admin")
    with acting_as(installation, admin) as ctx:
        ingest_path(ctx, project_id="default", path=file, readers=[])


def ingest_without_dagster(installation: Installation) -> Stages:
    lease = leases.claim(installation, "benchmark")
    with attempting(installation, lease.subject, lease.run_id) as attempt:
        stages = Stages(attempt)
        stages.parse()
        stages.publish()
    leases.release(installation, lease)
    return stages


def measure(files: list[Path], runner: Runner, bare: Installation) -> dict[str, float]:
    seconds = Counter()

    @contextmanager
    def timed(name: str):
        started = time.process_time()
        yield
        seconds[name] += time.process_time() - started

    for done, file in enumerate(files):
        if done == WARM_UP_FILES:
            seconds.clear()
            gc.freeze()  # As the pool does before it forks a worker.
        enqueue(runner.installation, file)
        enqueue(bare, file)
        with timed("run"):
            runner.run_next("benchmark")
        with timed("stages"):
            stages = ingest_without_dagster(bare)
        with timed("model"):
            stages.embedder.embed_passages(
                file.name, [chunk.text_to_embed for chunk in stages.chunks]
            )
    shares = {
        "total": seconds["run"],
        "dagster": seconds["run"] - seconds["stages"],
        "model": seconds["model"],
        "rest": seconds["stages"] - seconds["model"],
    }
    count = len(files) - WARM_UP_FILES
    return {f"{name}_ms": round(1000 * spent / count, 1) for name, spent in shares.items()}


def main() -> None:
    arguments = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    arguments.add_argument("set", type=Path)
    arguments.add_argument("--files", type=int, default=100)
    options = arguments.parse_args()
    files = sorted((options.set / "docs").iterdir())[: options.files + WARM_UP_FILES]
    os.environ["CITEWELL_OCR"] = "false"
    with (
        TemporaryDirectory() as work,
        closing(Installation.open(Settings(home=Path(work, "dagster")))) as installation,
        closing(Installation.open(Settings(home=Path(work, "bare")))) as bare,
        closing(Runner(installation)) as runner,
    ):
        print(json.dumps({"set": options.set.name, **measure(files, runner, bare)}))


if __name__ == "__main__":
    main()
