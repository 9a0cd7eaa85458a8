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
from support.files import write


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


def test_a_deleted_source_stays_deleted_through_a_rename_or_an_unmounted_drive(
    run, folder, sources, call
):
    call(editing.delete_source, sources()["leave.txt"].ref)
    call(editing.delete_source, sources()["boats.txt"].ref, True)
    away = folder.rename(folder.with_name("away"))
    folder.mkdir()
    assert len(run().held) == 2
    away.rename(folder)
    (folder / "hr").rename(folder / "people")
    assert (run().counts, run().counts) == ({"renamed": 1}, {})
    assert sources().keys() == {"apples.txt", "salaries.txt"}


@pytest.mark.parametrize("content", [b"\n \n", b""])
def test_a_file_that_can_no_longer_be_read_shows_that_old_text_is_served(
    installation, run, sync, folder, sources, call, found, content
):
    (folder / "boats.txt").write_bytes(content)
    run()
    [view] = call(syncs.list_syncs)
    [source] = call(listing.list_sources, SourceQuery(with_problem=True)).items
    assert "earlier text is still searched" in source.problem
    assert [(each.path, each.reason) for each in view.outdated] == [("boats.txt", source.problem)]
    assert found("boats")[0].text == "All about boats."

    write(folder / "boats.txt", "All about boats.")
    run()
    assert (sources()["boats.txt"].problem, call(syncs.list_syncs)[0].outdated) == (None, [])
