import os
import random
import shutil

import pytest

from citewell_core.context import acting_as
from citewell_core.errors import NotFound
from citewell_core.sources import editing, restrictions
from citewell_core.sources.unconfirmed import AccessAnswer, answer_unconfirmed, list_unconfirmed
from citewell_core.sync import syncs
from citewell_core.sync.mirror import mirror
from citewell_core.sync.syncs import NewSync
from support.files import write


@pytest.fixture
def seen_by_viewer(run, sources, call, admin_id, make_user, found):
    """Restricts the source of hr/salaries.txt, and lists the files that a viewer then finds."""
    choice = restrictions.ReaderChoice(readers=[f"user:{admin_id}"])
    call(restrictions.set_access, sources()["salaries.txt"].ref, choice)
    viewer = make_user("vera")
    return lambda: {hit.metadata.filename for hit in found("all", user_id=viewer, top_k=100)}


OPEN = {"apples.txt", "boats.txt"}


@pytest.mark.parametrize(
    ("target", "in_place", "pass_between"),
    [("apples.txt", True, False), ("new/pay.md", False, False), ("pay.txt", False, True)],
)
def test_a_file_that_is_renamed_edited_and_moved_stays_restricted(
    run, folder, seen_by_viewer, target, in_place, pass_between
):
    outside = (folder / "hr/salaries.txt").rename(folder.parent / "away")
    if pass_between:
        run()
    if in_place:
        outside.rename(folder / target)
    write(folder / target, "All about higher salaries.")
    assert run().hidden == [str(folder / target)]
    assert seen_by_viewer() == {*OPEN, "leave.txt"} - {target}


def test_a_file_that_takes_the_path_of_a_trashed_open_one_stays_restricted(
    run, folder, seen_by_viewer
):
    (folder / "boats.txt").rename(folder.parent / "boats")
    run()
    (folder / "hr/salaries.txt").rename(folder.parent / "away")
    write(folder / "boats.txt", "All about higher salaries.")
    run()
    assert seen_by_viewer() == {"apples.txt", "leave.txt"}


def test_what_is_hidden_in_doubt_is_kept_or_opened_by_an_answer(
    installation, run, folder, seen_by_viewer, sources, call, make_user
):
    shutil.copy(folder / "hr/salaries.txt", folder / "copy.txt")
    write(folder / "before.txt")
    assert run().hidden == [str(folder / "copy.txt")]
    (folder / "hr/salaries.txt").unlink()
    write(folder / "kites.txt")
    run()
    copy, kites = (each.ref for each in call(list_unconfirmed).sources)
    assert call(syncs.list_syncs)[0].unconfirmed_count == 2
    with acting_as(installation, make_user("eddie", "editor")) as ctx:
        assert list_unconfirmed(ctx, "default").count == 0
        with pytest.raises(NotFound):
            answer_unconfirmed(ctx, "default", AccessAnswer(keep=False, refs=[kites]))

    call(answer_unconfirmed, AccessAnswer(keep=True, refs=[copy]))
    call(answer_unconfirmed, AccessAnswer(keep=False, refs=[copy, kites]))
    assert (run().hidden, call(list_unconfirmed).count) == ([], 0)
    assert seen_by_viewer() == {*OPEN, "leave.txt", "before.txt", "kites.txt"}


@pytest.mark.parametrize("path", ["hr/salaries.txt", "pay.txt"])
def test_a_restricted_source_that_was_erased_comes_back_hidden(
    run, folder, seen_by_viewer, sources, call, sweep_now, path
):
    call(editing.delete_source, sources()["salaries.txt"].ref, True)
    sweep_now()
    write((folder / "hr/salaries.txt").rename(folder / path), "All about higher salaries.")
    assert run().counts == {"added": 1}
    write(folder / "kites.txt")
    run()
    assert seen_by_viewer() == {*OPEN, "leave.txt", "kites.txt"}


class TestARestrictedFolder:
    @pytest.fixture
    def restrict(self, call, folder, admin_id):
        def set_readers(name, readers=(f"user:{admin_id}",)):
            choice = restrictions.FolderReaders(folder=str(folder / name), readers=readers)
            call(restrictions.restrict_folder, choice)

        return set_readers

    @pytest.fixture
    def seen(self, run, restrict, make_user, found):
        restrict("hr")
        viewer = make_user("vera")
        return lambda: {hit.metadata.filename for hit in found("all", user_id=viewer, top_k=100)}

    @pytest.mark.parametrize("new", ["people", "old/2026/hr"])
    def test_is_followed_when_it_is_renamed(self, run, folder, seen, restrict, sources, new):
        ref = sources()["leave.txt"].ref
        os.renames(folder / "hr", folder / new)
        write(folder / new / "leave.txt", "All about longer leave.")
        write(folder / new / "bonus.txt")
        write(folder / "old/kites.txt")
        assert (run().hidden, sources()["leave.txt"].ref) == ([], ref)
        write(folder / new / "later/raise.txt")
        run()
        assert seen() == {*OPEN, "kites.txt"}
        restrict(new, [])
        assert len(seen()) == 7

    def test_is_followed_while_new_files_are_still_being_written(
        self, installation, sync, run, folder, seen, monkeypatch
    ):
        (folder / "hr").rename(folder / "people")
        write(folder / "people/bonus.txt")
        write(folder / "kites.txt")
        monkeypatch.setattr("citewell_core.sync.mirror._SETTLE_SECONDS", 3600)
        assert mirror(installation, sync, watching=True).counts == {"renamed": 2}
        assert (run().hidden, seen()) == ([], {*OPEN, "kites.txt"})

    def test_is_hidden_and_asked_about_when_nothing_in_it_is_recognised(
        self, run, folder, seen, call
    ):
        shutil.rmtree(folder / "hr")
        write(folder / "people/pay.txt")
        write(folder / "news/kites.txt")
        run()
        news, people = (each.folder for each in call(list_unconfirmed).folders)
        assert (news, people, seen()) == (f"{folder}/news/", f"{folder}/people/", OPEN)
        call(answer_unconfirmed, AccessAnswer(keep=False, folders=[news]))
        write(folder / "people/bonus.txt")
        run()
        assert seen() == {*OPEN, "kites.txt"}

    def test_is_hidden_when_an_open_file_moves_in_as_it_is_renamed(self, run, folder, seen):
        (folder / "hr").rename(folder / "people")
        (folder / "boats.txt").rename(folder / "people/boats.txt")
        assert run().hidden == [f"{folder}/people/"]
        write(folder / "people/bonus.txt")
        run()
        assert seen() == {"apples.txt"}

    def test_is_followed_when_it_is_copied_and_then_deleted(self, run, folder, seen):
        shutil.copytree(folder / "hr", folder / "people")
        run()
        shutil.rmtree(folder / "hr")
        assert run().hidden == [f"{folder}/people/"]
        assert seen() == OPEN

    def test_is_followed_while_it_is_empty(self, run, folder, seen, restrict):
        (folder / "board").mkdir()
        restrict("board")
        (folder / "board").rename(folder / "directors")
        run()
        write(folder / "directors/minutes.txt")
        run()
        assert seen() == OPEN

    def test_is_followed_when_the_synced_folder_is_renamed(
        self, installation, folder, seen, call, ingest_pending
    ):
        moved = folder.rename(folder.with_name("moved"))
        write(moved / "hr/bonus.txt")
        mirror(installation, call(syncs.open_sync, NewSync(folder=str(moved))), watching=False)
        ingest_pending()
        assert seen() == OPEN

    def test_does_not_hide_the_open_files_that_its_own_are_moved_among(self, run, folder, seen):
        for file in [*(folder / "hr").iterdir()]:
            os.renames(file, folder / file.name)
        write(folder / "bonus.txt")
        run()
        assert seen() == OPEN

    def test_never_leaks_in_any_series_of_moves(self, run, folder, seen, found, make_user):
        chance, secret, viewer = random.Random(3), folder / "hr", make_user("vic")
        for step in range(10):
            file = chance.choice(sorted(secret.rglob("*.txt")))
            if chance.random() < 0.6:
                file = file.rename(file.with_name(f"{step}.txt"))
            if chance.random() < 0.6:
                write(file, f"All about secret {step}.")
            target = folder / chance.choice(["", "a", "a/b"]) / f"folder {step}"
            os.renames(secret, secret := target)
            write(secret / chance.choice(["", "sub"]) / f"new {step}.txt")
            if chance.random() < 0.6:
                run()
                hits = found("all", user_id=viewer, top_k=100)
                assert {hit.metadata.filename for hit in hits} == OPEN
