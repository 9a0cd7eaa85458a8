from io import BytesIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citewell_core.context import acting_as
from citewell_core.errors import Denied, Invalid, NotFound
from citewell_core.sources import editing, listing, reading, restrictions, uploads
from citewell_core.sources.access_preview import AccessChange, preview_access, summarise_access
from citewell_core.sources.inheriting import move_source
from citewell_core.sources.records import Source
from citewell_core.sources.restrictions import FolderReaders, ReaderChoice
from citewell_core.sources.schemas import ContentDetails, SourceChanges, SourceQuery

PROJECT = "default"


def refs_of(hits):
    return {hit.metadata.knowledge_ref for hit in hits}


def listed(installation, user_id):
    with acting_as(installation, user_id) as ctx:
        return {source.ref for source in listing.list_sources(ctx, PROJECT, SourceQuery()).items}


def test_search_returns_exactly_what_its_caller_may_read(
    installation, as_admin, upload, ingest_pending, found,
    make_user, make_role, make_department, make_project,
):  # fmt: skip
    sales = make_department("Sales")
    north = make_department("North", sales)
    auditor = make_role("Auditor")
    ann = make_user("ann", "owner", department_id=sales)
    bo = make_user("bo", "editor", department_id=north, role_ids=[auditor])
    cy = make_user("cy")
    identities = {
        ann: {f"user:{ann}", f"department:{sales}"},
        bo: {f"user:{bo}", f"department:{sales}", f"department:{north}", f"role:{auditor}"},
        cy: {f"user:{cy}"},
    }
    # Names that a careless prefix test would confuse.
    folders = ["/", "/hr/", "/hr/pay/", "/HR/", "/h_/", "/hr2/"]
    sources = {upload("pay.txt", f"Salary list {at}.", folder=at): at for at in folders}
    upload("pay.txt", "Salary list of another tenant.", project_id=make_project("other"))
    ingest_pending()
    readers = st.lists(st.sampled_from(sorted(set().union(*identities.values()))), max_size=2)

    def one_each(keys):
        return st.fixed_dictionaries(dict.fromkeys(keys, st.just([]) | readers))

    @settings(max_examples=30)
    @given(one_each(sources), one_each(folders))
    def check(of_source, of_folder):
        with as_admin() as ctx:
            for ref, chosen in of_source.items():
                restrictions.set_access(ctx, PROJECT, ref, ReaderChoice(readers=chosen))
            for at, chosen in of_folder.items():
                restrictions.restrict_folder(ctx, PROJECT, FolderReaders(folder=at, readers=chosen))
        for user, identity in identities.items():
            allowed = {
                ref
                for ref, at in sources.items()
                if all(
                    not chosen or identity & set(chosen)
                    for chosen in [
                        of_source[ref],
                        *(of_folder[f] for f in folders if at.startswith(f)),
                    ]
                )
            }
            assert refs_of(found("salary list", user_id=user, top_k=100)) == allowed
            assert refs_of(found("salary", user_id=user, refs=list(sources), top_k=100)) == allowed
            # Hidden passages take no place in the ranking.
            assert len(found("salary", user_id=user, top_k=1)) == min(1, len(allowed))
            assert listed(installation, user) == allowed

    check()


def test_a_hidden_source_answers_like_one_that_does_not_exist(
    installation, admin_id, upload, ingest_pending, make_user
):
    owner = make_user("owner", "owner")
    ref = upload("pay.txt", "Salaries.", folder="hr", readers=[f"user:{admin_id}"])
    assert listed(installation, owner) == set()
    ingest_pending()
    with acting_as(installation, owner) as ctx:
        assert listing.list_sources(ctx, PROJECT, SourceQuery()).total == 0
        assert listing.list_folders(ctx, PROJECT) == []
        for call, *arguments in [
            (listing.get_source,),
            (reading.read_knowledge, reading.ChunkQuery()),
            (reading.page_image, 1, 100),
            (reading.download_original,),
            (restrictions.get_access,),
            (restrictions.set_access, ReaderChoice(readers=[])),
            (editing.update_source, SourceChanges(name="Mine")),
            (editing.delete_source,),
            (uploads.replace_file, BytesIO(b"New."), "pay.txt", ContentDetails()),
        ]:
            with pytest.raises(NotFound, match="There is no source"):
                call(ctx, PROJECT, ref, *arguments)


def test_a_restriction_survives_replacing_and_renaming(
    as_admin, admin_id, upload, ingest_pending, found, make_user
):
    ref = upload("pay.txt", "Salaries.", readers=[f"user:{admin_id}"])
    with as_admin() as ctx:
        uploads.replace_file(ctx, PROJECT, ref, BytesIO(b"Bonuses."), "b.txt", ContentDetails())
        editing.update_source(ctx, PROJECT, ref, SourceChanges(name="Public"))
    ingest_pending()
    assert refs_of(found("bonuses")) == {ref}
    assert found("bonuses", user_id=make_user("viewer")) == []


def test_a_source_keeps_the_restriction_of_a_folder_that_it_leaves(
    installation, as_admin, admin_id, upload, make_user
):
    viewer = make_user("viewer")
    ref = upload("pay.txt", "Salaries.", folder="hr/pay")
    closed = FolderReaders(folder="hr", readers=[f"user:{admin_id}"])
    with as_admin() as ctx:
        restrictions.restrict_folder(ctx, PROJECT, closed)
        move_source(ctx.db, ctx.db.get(Source, ref), "/public/")
    assert listed(installation, viewer) == set()
    with as_admin() as ctx:
        [kept] = restrictions.get_access(ctx, PROJECT, ref).folders
        assert dict(kept) == {**dict(closed), "inherited": True}
        restrictions.set_access(ctx, PROJECT, ref, ReaderChoice(readers=[]))
    assert listed(installation, viewer) == {ref}


def test_only_a_folders_readers_see_or_lift_its_restriction(
    installation, as_admin, admin_id, make_user
):
    with as_admin() as ctx:
        closed = FolderReaders(folder="hr", readers=[f"user:{admin_id}"])
        restrictions.restrict_folder(ctx, PROJECT, closed)
        assert restrictions.list_folder_readers(ctx, PROJECT) == [closed]
    with acting_as(installation, make_user("owner", "owner")) as ctx:
        assert restrictions.list_folder_readers(ctx, PROJECT) == []
        for folder in ("hr", "hr/pay"):
            with pytest.raises(Denied):
                restrictions.restrict_folder(ctx, PROJECT, FolderReaders(folder=folder, readers=[]))


def test_an_upload_for_an_unknown_reader_is_refused_whole(installation, admin_id, upload):
    with pytest.raises((Invalid, NotFound)):
        upload("pay.txt", "Salaries.", readers=["role:nobody"])
    assert listed(installation, admin_id) == set()


def test_an_editor_cannot_lock_themselves_out(installation, upload, make_user):
    editor, others = make_user("eddie", "editor"), [f"user:{make_user('vera')}"]
    ref = upload("pay.txt", "Salaries.", folder="hr")
    for change, *arguments in [
        (restrictions.set_access, ref, ReaderChoice(readers=others)),
        (restrictions.restrict_folder, FolderReaders(folder="hr", readers=others)),
        (editing.update_sources, editing.BulkChanges(refs=[ref], readers=others)),
        (uploads.replace_file, ref, BytesIO(b"New."), "pay.txt", ContentDetails(readers=others)),
        (preview_access, AccessChange(refs=[ref], readers=others)),
    ]:
        with (
            pytest.raises(Invalid, match="lock yourself out"),
            acting_as(installation, editor) as ctx,
        ):
            change(ctx, PROJECT, *arguments)
    upload("for vera.txt", "A letter.", user_id=editor, readers=others)
    make_user("olga", "owner")
    with acting_as(installation, editor) as ctx:
        preview = preview_access(ctx, PROJECT, AccessChange(readers=others))
        assert preview.shut_out == ["Eddie (eddie)", "Olga (olga)"]
        restrictions.set_access(ctx, PROJECT, ref, ReaderChoice(readers=[f"user:{editor}"]))
    assert listed(installation, editor) == {ref}


def test_a_preview_says_how_many_sources_open_and_to_whom(call, upload, make_user):
    ann, bo = f"user:{make_user('ann')}", f"user:{make_user('bo')}"
    refs = [
        upload("a.txt", "Text.", readers=[ann]),
        upload("b.txt", "Text.", readers=[ann]),
        upload("c.txt", "Text.", readers=[ann, bo], folder="hr"),
        upload("d.txt", "Text.", folder="hr/pay"),
        upload("e.txt", "Text."),
    ]
    call(restrictions.restrict_folder, FolderReaders(folder="hr", readers=[ann]))

    def opened(readers, **target):
        return tuple(dict(call(preview_access, AccessChange(readers=readers, **target))).values())

    assert opened([], refs=refs) == (3, [], 1, [])
    assert opened([ann, bo], refs=refs) == (2, ["Bo (bo)"], 0, [])
    assert opened([ann], refs=refs) == opened([], folder="hr/pay") == (0, [], 0, [])
    assert opened([bo], folder="hr") == (2, ["Bo (bo)"], 1, [])
    groups = call(summarise_access, editing.Selection(refs=refs))
    counts = [(each.source_count, len(each.readers), len(each.folders)) for each in groups]
    assert counts == [(2, 1, 0), (1, 2, 1), (1, 0, 1), (1, 0, 0)]
