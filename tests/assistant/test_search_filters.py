from citewell_assistant.calls import Requester
from citewell_assistant.dispatcher import Dispatcher


async def test_the_search_tool_filters_by_tag_type_and_date(
    installation, admin_id, upload, ingest_pending
):
    upload("care.md", "Kettle care.", tags=["kitchen"])
    upload("prices.txt", "Kettle prices.")
    ingest_pending()

    async def search(**filters):
        arguments = {"query": "kettle", **filters}
        requester = Requester(user_id=admin_id)
        return await Dispatcher(installation).call(requester, "knowledge_search", arguments)

    async def texts(**filters):
        return sorted(passage.text for passage in (await search(**filters)).passages)

    assert await texts(tags=["Kitchen"]) == await texts(types=["md"]) == ["Kettle care."]
    assert await texts(updated_from="2000-01-01", tags=[]) == ["Kettle care.", "Kettle prices."]
    assert len(await texts(updated_from="", updated_before=None)) == 2
    assert "filters" in (await search(updated_before="2000-01-01")).text
    assert (await search(updated_from="last week")).outcome == "failed"
