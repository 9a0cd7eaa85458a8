from datetime import timedelta

from citewell_core.database import now
from citewell_core.sources import editing
from citewell_core.sources.schemas import SourceChanges
from citewell_core.sources.search import SearchRequest, search_sources

MANUAL = "".join(
    f"# Step {n}\n\n" + f"Descale the kettle, round {n}. " * 25 + "\n\n" for n in range(8)
)


def edit(as_admin, ref, **changes):
    with as_admin() as ctx:
        return editing.update_source(ctx, "default", ref, SourceChanges(**changes))


def test_one_source_uses_its_own_top_k_and_its_similarity_always_holds(
    as_admin, upload, ingest_pending, found
):
    manual = upload("manual.md", MANUAL)
    note = upload("note.txt", "The kettle is in the second kitchen.")
    ingest_pending()
    edit(as_admin, manual, top_k=2)
    assert len(found("kettle")) == 5
    assert len(found("kettle", refs=[manual])) == 2
    assert len(found("kettle", refs=[manual], top_k=7)) == 7
    edit(as_admin, manual, similarity=0.99)
    assert [hit.metadata.knowledge_ref for hit in found("kettle")] == [note]


def test_filters_narrow_a_search(as_admin, upload, ingest_pending, found):
    upload("a.md", "Kettle care.", tags=["Kitchen"], folder="home")
    private = upload("b.TXT", "Kettle prices.", tags=["büro"], is_global=False)
    ingest_pending()

    def names(**filters):
        return sorted(hit.metadata.name for hit in found("kettle", **filters))

    assert names(tags=["KITCHEN"]) == names(types=[".md"]) == names(folder="home") == ["a.md"]
    assert names(tags=["Büro"]) == names(types=["txt"]) == ["b.TXT"]
    assert names(types=["file"]) == names(updated_from=now() - timedelta(hours=1)) == names()
    assert names(types=["url"]) == names(updated_before=now() - timedelta(hours=1)) == []
    with as_admin() as ctx:
        request = SearchRequest(query="kettle")
        assert len(search_sources(ctx, "default", request, only_global_and=[]).hits) == 1
        assert len(search_sources(ctx, "default", request, only_global_and=[private]).hits) == 2


def test_a_new_name_is_found_and_cited_without_a_new_revision(
    as_admin, upload, ingest_pending, found
):
    upload("a.txt", "Opening hours are nine to five.")
    ref = upload("b.txt", "Opening hours are ten to four.")
    ingest_pending()
    assert edit(as_admin, ref, name="Zanzibar office").revision == 1
    best = found("zanzibar opening hours")[0].metadata
    assert (best.name, best.filename, best.revision) == ("Zanzibar office", "b.txt", 1)


def test_a_deleted_source_is_gone_from_the_next_search(as_admin, upload, ingest_pending, found):
    ref = upload("a.txt", "Opening hours are nine to five.")
    ingest_pending()
    assert found("hours")
    with as_admin() as ctx:
        editing.delete_source(ctx, "default", ref)
    assert found("hours") == []
