import os
import random
import shutil

import pytest

from citewell_core.context import acting_as
from citewell_core.errors import Conflict, Denied, Invalid
from citewell_core.schema import Paging
from citewell_core.sources import editing, listing, restrictions, trash
from citewell_core.sources.schemas import SourceChanges, SourceQuery
from citewell_core.sync import syncs
from citewell_core.sync.mirror import is_too_many, mirror
from citewell_core.sync.syncs import HeldDecision, NewSync


@pytest.fixture
def folder(tmp_path):
    root = tmp_path.resolve() / "shared"
    (root / "hr").mkdir(parents=True)
    for name in ("apples", "boats", "hr/salaries", "hr/leave"):
        (root / f"{name}.txt").write_text(f"All about {name}.")
    return root


@pytest.fixture
def sync(call, folder):
    call(syncs.save_sync, NewSync(folder=str(folder)))
    return call(syncs.open_sync, NewSync(folder=str(folder)))


@pytest.fixture
def run(installation, sync, ingest_pending):
    def one_pass():
        report = mirror(installation, sync, watching=False)
        ingest_pending()
        return report

    assert one_pass().counts == {"added": 4}
    return one_pass


@pytest.fixture
def sources(call):
    return lambda: {each.filename: each for each in call(listing.list_sources, SourceQuery()).items}


def test_additions_edits_and_deletions_are_mirrored(run, folder, sources, found, call):
    (folder / "apples.txt").write_text("Pears now.")
    (folder / "boats.txt").unlink()
    (folder / "new.md").write_text("# Kites")
    (folder / "hr/leave.txt").touch()
    report = run()
    assert (report.counts, report.unchanged) == ({"added": 1, "changed": 1, "removed": 1}, 2)
    assert sources().keys() == {"apples.txt", "new.md", "salaries.txt", "leave.txt"}
    assert found("pears")[0].text == "Pears now."
    assert not run().counts

    [removed] = call(trash.list_trash, Paging()).items
    assert (removed.restorable_until - removed.removed_at).days == 30
    call(trash.restore_sources, editing.Selection(refs=[removed.ref]))
    assert not run().counts
    assert found("boats")[0].metadata.knowledge_ref == removed.ref


@pytest.mark.parametrize("pass_between", [False, True])
def test_a_moved_file_keeps_its_source_and_restrictions(
    run, folder, sources, call, admin_id, make_user, found, pass_between
):
    readers = restrictions.FolderReaders(folder=str(folder / "hr"), readers=[f"user:{admin_id}"])
    call(restrictions.restrict_folder, readers)
    ref = sources()["salaries.txt"].ref
    call(editing.update_source, ref, SourceChanges(top_k=9))
    outside = (folder / "hr/salaries.txt").rename(folder.parent / "away")
    if pass_between:
        run()
    outside.rename(folder / "pay.txt")
    report = run()
    assert (report.counts, report.queued, report.unchanged) == ({"renamed": 1}, {}, 3)
    moved = sources()["pay.txt"]
    assert (moved.ref, moved.name, moved.top_k, moved.revision) == (ref, "pay.txt", 9, 1)
    assert found("salaries")[0].metadata.filename == "pay.txt"
    assert ref not in {
        h.metadata.knowledge_ref for h in found("salaries", user_id=make_user("vera"))
    }


def test_what_is_skipped_is_listed(run, folder, call):
    secret = folder.parent / "secret.txt"
    secret.write_text("swordfish")
    (folder / "link.txt").symlink_to(secret)
    for name in ("~$report.docx", ".~lock.a.odt#", "Thumbs.db", "film.mp4"):
        (folder / name).write_text("x")
    assert not run().counts
    [view] = call(syncs.list_syncs)
    skipped = {each.path: each.reason for each in view.skipped}
    assert (view.file_count, len(skipped)) == (4, 5)
    assert skipped["link.txt"] == "link that leaves the folder"


def test_nothing_under_a_missing_folder_is_removed(run, folder, sources, call):
    away = folder.rename(folder.with_name("away"))
    with pytest.raises(Invalid, match="Nothing was removed"):
        run()
    assert "cannot be read" in call(syncs.list_syncs)[0].problem
    away.rename(folder)
    assert not run().counts
    assert (len(sources()), call(syncs.list_syncs)[0].problem) == (4, None)


@pytest.mark.parametrize("refused", ["scandir", "stat"])
def test_nothing_under_an_unreadable_folder_is_removed(run, folder, sources, monkeypatch, refused):
    real, closed = getattr(os, refused), str(folder / "hr") + ("/" if refused == "stat" else "")

    def guarded(path, **options):  # Real permissions would not stop root.
        if str(path).startswith(closed):
            raise PermissionError(13, "Permission denied", str(path))
        return real(path, **options)

    monkeypatch.setattr(os, refused, guarded)
    (folder / "boats.txt").unlink()
    report = run()
    assert (report.counts, len(sources())) == ({"removed": 1}, 3)
    assert set(report.failed.values()) == {"Permission denied"}


@pytest.mark.parametrize("remove", [True, False])
def test_many_removals_wait_for_a_decision(run, sync, folder, sources, call, remove):
    shutil.rmtree(folder)
    folder.mkdir()
    assert (len(run().held), len(sources())) == (4, 4)
    with pytest.raises(Conflict):
        call(syncs.decide_held, sync.id, HeldDecision(remove=True, count=3))
    call(syncs.decide_held, sync.id, HeldDecision(remove=remove, count=4))
    assert (run().held, len(sources())) == ([], 0 if remove else 4)


@pytest.mark.parametrize(
    ("missing", "mirrored", "asks"),
    [(0, 0, 0), (1, 1, 0), (2, 2, 1), (2, 3, 0), (3, 5, 1), (10, 900, 0), (11, 900, 1)],
)
def test_how_many_are_too_many(missing, mirrored, asks):
    assert is_too_many(missing, mirrored) == asks


@pytest.mark.parametrize("permanently", [False, True])
def test_a_deleted_source_stays_deleted_until_its_file_changes(
    run, folder, sources, call, permanently
):
    call(editing.delete_source, sources()["boats.txt"].ref, permanently)
    assert "deleted" in run().skipped[str(folder / "boats.txt")]
    (folder / "boats.txt").write_text("New boats.")
    assert run().counts == {"added": 1}


def test_watching_waits_for_writers_and_does_not_repeat_failures(
    installation, run, sync, folder, ingest_pending, monkeypatch
):
    (folder / "broken.pdf").write_text("no pdf")
    monkeypatch.setattr("citewell_core.sync.mirror._SETTLE_SECONDS", 3600)
    assert not mirror(installation, sync, watching=True).queued
    monkeypatch.setattr("citewell_core.sync.mirror._SETTLE_SECONDS", 0)
    assert mirror(installation, sync, watching=True).queued
    ingest_pending()
    report = mirror(installation, sync, watching=True)
    assert (report.queued, len(report.failed)) == ({}, 1)
    assert run().queued


def test_a_source_removed_before_it_was_published_can_be_restored(
    installation, run, sync, folder, call, ingest_pending, found
):
    (folder / "kites.txt").write_text("All about kites.")
    mirror(installation, sync, watching=False)
    (folder / "kites.txt").unlink()
    run()
    refs = [each.ref for each in call(trash.list_trash, Paging()).items]
    call(trash.restore_sources, editing.Selection(refs=refs))
    ingest_pending()
    assert found("kites")[0].text == "All about kites."


def test_only_superusers_touch_the_servers_folders(installation, sync, folder, make_user):
    with acting_as(installation, make_user("olga", project_role="owner", is_staff=True)) as ctx:
        for service, *arguments in (
            (syncs.list_syncs,),
            (syncs.save_sync, NewSync(folder=str(folder / "missing"))),
            (syncs.stop_sync, sync.id),
            (syncs.decide_held, sync.id, HeldDecision(remove=True, count=0)),
        ):
            with pytest.raises(Denied):
                service(ctx, "default", *arguments)


def test_any_series_of_changes_ends_mirrored(run, sync, folder, call, found):
    chance = random.Random(7)
    for step in range(30):
        files = sorted(folder.rglob("*.txt"))
        target = folder / chance.choice(["", "hr"]) / f"{chance.randrange(5)}.txt"
        match chance.choice(["write", "copy", "move", "delete"]) if files else "write":
            case "write":
                target.write_text(f"All about step {step}.")
            case "copy":
                target.write_text(chance.choice(files).read_text())
            case "move":
                chance.choice(files).rename(target)
            case "delete":
                chance.choice(files).unlink()
        if step % 2:
            held = len(run().held)
            call(syncs.decide_held, sync.id, HeldDecision(remove=True, count=held))
            hits = [(hit.metadata.filename, hit.text) for hit in found("all about", top_k=50)]
            assert sorted(hits) == sorted((f.name, f.read_text()) for f in folder.rglob("*.txt"))


@pytest.fixture
def seen_by_viewer(run, sources, call, admin_id, make_user, found):
    """Restricts the source of hr/salaries.txt, and lists the files that a viewer then finds."""
    choice = restrictions.ReaderChoice(readers=[f"user:{admin_id}"])
    call(restrictions.set_access, sources()["salaries.txt"].ref, choice)
    viewer = make_user("vera")
    return lambda: {hit.metadata.filename for hit in found("all", user_id=viewer, top_k=100)}


@pytest.mark.parametrize("pass_between", [False, True])
@pytest.mark.parametrize(
    ("target", "in_place"),
    [("pay.txt", True), ("apples.txt", True), ("hr/pay.txt", False), ("salaries.txt", False)],
)
def test_a_file_that_is_renamed_and_edited_stays_restricted(
    run, folder, seen_by_viewer, sources, target, in_place, pass_between
):
    (folder / "unrelated.txt").write_text("All about kites.")
    outside = (folder / "hr/salaries.txt").rename(folder.parent / "away")
    if pass_between:
        run()
    if in_place:
        outside.rename(folder / target)
    (folder / target).write_text("All about higher salaries.")
    assert run().restricted.keys() == {str(folder / target)}
    name = (folder / target).name
    assert sources()[name].restricted
    assert seen_by_viewer() == {"apples.txt", "boats.txt", "leave.txt", "unrelated.txt"} - {name}


def test_a_restricted_source_that_was_deleted_comes_back_hidden(
    run, folder, seen_by_viewer, sources, call, sweep_now
):
    call(editing.delete_source, sources()["salaries.txt"].ref, True)
    sweep_now()
    (folder / "hr/salaries.txt").write_text("All about higher salaries.")
    assert run().counts == {"added": 1}
    assert seen_by_viewer() == {"apples.txt", "boats.txt", "leave.txt"}
