import threading
from importlib.util import find_spec

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from citewell_knowledge.document import Chunk
from citewell_knowledge.embedders.model_files import model_file
from citewell_knowledge.follow_ups import Said
from citewell_knowledge.index.base import keyword_fields
from citewell_knowledge.passages import rank_passages
from citewell_knowledge.query import read_query
from citewell_knowledge.reranker import DEFAULT_RERANKER, load_reranker
from citewell_knowledge.reranking import LOW_CONFIDENCE
from citewell_knowledge.search import search
from support.builds import make_build, scope_of
from support.fixtures_search import cached_reranker
from support.needs import need

HANDBOOK = [
    "Employees receive thirty days of paid holiday each year.",
    "The canteen serves lunch between noon and two.",
    "Report a stolen laptop to the security desk at once.",
    "Invoices are settled within sixty days.",
]


@pytest.fixture
def searching(open_index, embedder):
    """Indexes builds, and returns a function that gives the hits for a query among them."""

    def prepare(*builds, floor=0.0):
        index = open_index()
        for build in builds:
            index.add(build)
        scope = scope_of(*builds, floor=floor)
        return lambda query, top_k=5: search(index, embedder, query, scope, top_k)

    return prepare


@pytest.fixture
def ranked(embedder):
    """The texts, best first, of the hits among unstored texts."""

    def rank(query, texts, top_k=5, **labels):
        build = make_build("a", texts, embedder, **labels)
        return [hit.chunk.text for hit in rank_passages(embedder, query, [build], top_k)]

    return rank


def test_meaning_is_found_without_a_shared_word(searching, embedder):
    hits = searching(make_build("a", HANDBOOK, embedder))("vacation allowance", 2)
    assert (hits[0].build_id, hits[0].position, hits[0].chunk.text) == ("a", 0, HANDBOOK[0])
    assert len(hits) == 2
    assert 1 >= hits[0].score >= hits[1].score > 0


def test_the_floor_holds_for_keyword_matches_too(searching, embedder):
    find = searching(make_build("a", HANDBOOK, embedder), floor=0.5)
    assert [hit.position for hit in find("days of paid holiday")] == [0]


def test_a_sources_labels_lift_its_chunks(searching, embedder):
    text = ["Revenue grew by a tenth."]
    find = searching(
        make_build("old", text, embedder, name="Alder_2021.pdf"),
        make_build("new", text, embedder, name="Alder_2022.pdf"),
        make_build("told", text, embedder, name="Alder.pdf", description="Bakery results"),
        make_build("plain", text, embedder, name="Alder.pdf"),
    )
    assert find("Alder revenue in FY2022")[0].build_id == "new"
    assert find("Alder revenue in FY2021")[0].build_id == "old"
    assert find("Alder bakery revenue")[0].build_id == "told"


def test_a_code_is_found_however_it_is_typed(searching, embedder):
    parts = [f"Part KX-{number}-B fits the pump." for number in range(4400, 4490)]
    find = searching(make_build("a", [*parts, "KX 4471 or B 4471, KX B"], embedder))
    for typed in ("KX-4471-B", "kx4471b", '"KX 4471 B"'):
        assert find(typed)[0].position == 71


def test_each_language_is_stemmed_in_its_own_way(searching, embedder):
    texts = {
        "de": ("Die Häuser stehen am Fluss.", "Der Zug fährt ab.", "das Haus"),
        "fr": ("Les élèves étudient.", "Le train part.", "un eleve"),
        "ru": ("Дети читают новые книги.", "Поезд уходит.", "новая книга"),
        "ar": ("ذهب الطلاب إلى المَدْرَسَة", "غادر القطار", "مدرسة"),
        "cs": ("Smlouvami se řídí dodávky.", "Vlak odjíždí.", "smlouva dodavka"),
        "zh": ("北京大学的图书馆很大。", "学京北大馆书图。", "北京大学图书馆在哪里"),
    }
    builds = [make_build(code, t[1::-1], embedder, language=code) for code, t in texts.items()]
    find = searching(*builds)
    for wanted, _, query in texts.values():
        assert find(query)[0].chunk.text == wanted


def test_any_text_is_a_safe_query(searching, embedder):
    find = searching(make_build("a", HANDBOOK, embedder))

    @settings(max_examples=25)
    @given(st.text() | st.text('ab1 "*:()[]{}^~\\/+-&|!?.'))
    @example('text:(a AND "b')
    @example("\ud800 \x00 holiday")
    @example("pages 1-99999 " + " ".join(f"w{n}x" for n in range(3000)))
    def check(query):
        scores = [hit.score for hit in find(query, 3)]
        assert len(scores) <= 3
        assert scores == sorted(scores, reverse=True)
        assert all(0 < score <= 1 for score in scores)

    check()


def test_unstored_passages_score_like_indexed_ones(searching, embedder):
    build = make_build("a", HANDBOOK, embedder)
    [indexed] = searching(build)("How long is the paid holiday?", 1)
    [unstored] = rank_passages(embedder, "How long is the paid holiday?", [build], 1)
    assert unstored.score == pytest.approx(indexed.score, abs=0.02)
    poor = make_build("b", ["The long road winds through the hills."], embedder)
    [best_of_a_poor_lot] = rank_passages(embedder, "How long is the paid holiday?", [poor], 1)
    assert best_of_a_poor_lot.score < indexed.score / 2
    assert rank_passages(embedder, "long holiday", [poor], 1, floors={"b": 0.8}) == []


def test_a_number_keeps_a_place_among_better_sounding_hits(ranked):
    similar = [f"Refunds for damaged parcels take {n} days to arrive." for n in range(2, 12)]
    ledger = "Ledger: 1,577 to Birch Ltd"
    hits = ranked("how long do refunds take for damaged parcel 1577", [*similar, ledger], 3)
    assert ledger in hits
    assert hits[0] in similar


def test_short_codes_are_literals_and_give_way_to_long_ones():
    query = read_query("Is 5 of 10, 11, 12, 13 on D4 or ERR-TIMEOUT a follow-up?", ["en"])
    found = ["".join(literal.words) for literal in query.literals]
    assert found == ["errtimeout", "10", "11", "12", "13"]
    assert [literal.words for literal in read_query("port D4", ["en"]).literals] == [("d", "4")]


def test_a_quoted_phrase_comes_first(ranked):
    texts = ["Notice period: the period of notice is a month.", "Grass grew; a period notice hung."]
    for phrase in ('"period notice"', "«period notice»", "`period notice`"):
        assert ranked(f"How long is the {phrase}?", texts)[0] == texts[1]


def test_a_query_of_stop_words_still_searches(ranked):
    assert ranked("to be or not to be", [*HANDBOOK, "To be, or not to be"], 1) == [
        "To be, or not to be"
    ]


def test_an_acronym_is_no_stop_word():
    assert read_query("What are the WHO limits for us?", ["en"]).words == ["who", "limits"]


def test_a_page_is_repeated_only_for_want_of_a_good_other(ranked):
    chunks = [
        Chunk("Descale the kettle monthly.", page=1),
        Chunk("Descale the kettle with vinegar.", page=1),
        Chunk("After you descale the kettle, rinse it twice with plenty of cold water.", page=2),
        Chunk("The warranty lasts two years.", page=3),
    ]
    hits = ranked("descale the kettle", chunks, 3)
    assert hits[1] == chunks[2].text
    assert chunks[3].text not in hits


def test_a_named_page_is_lifted(searching, embedder):
    chunks = [Chunk("A chart of sales.", page=n, printed_pages=(n + 40,)) for n in range(20, 0, -1)]
    find = searching(make_build("a", chunks, embedder))
    pages = {"page 7": 7, "p. 12": 12, "Page Two": 2, "the third slide": 3, "page 45": 5}
    for asked, page in {
        **pages,
        "the cover page": 1,
        "the cover?": 1,
        "the cover of it": 20,
    }.items():
        assert find(f"the chart on {asked}", 1)[0].chunk == chunks[20 - page]


def test_a_heading_counts_for_more_than_a_mention():
    chunks = [
        Chunk("Storage\nThe warranty is void if it freezes.", ("Storage",)),
        Chunk("Warranty\nThe storage is void if it freezes.", ("Warranty",)),
    ]
    build = make_build("a", chunks)
    assert [fields["stems"].count("warranti") for fields in keyword_fields(build)] == [1, 3]


def test_a_bare_label_gives_way_to_a_passage(ranked):
    passage = (
        "Parental leave lasts sixteen weeks at full pay. Ask for parental leave a month ahead, and "
        "agree with your manager on who takes over your work while you are away on leave."
    )
    assert ranked("how long is parental leave?", ["Parental leave", passage])[0] == passage


def test_irregular_plurals_match_their_singulars():
    plural, singular = (read_query(q, ["en"]) for q in ("appendices quizzes", "appendix quiz"))
    assert plural.weights == singular.weights


def test_a_small_number_counts_through_its_pair():
    weights = read_query("Which voltage is in table 4?", ["en"]).weights
    assert weights["stems", "4"] < weights["stems", "voltag"] == weights["pairs", "tabl_4"]


def test_a_small_number_tells_like_things_apart(ranked):
    phases = [
        "Phase 1 starts in March.",
        "Phase 2 starts in June.",
        "Phase 3 begins after the audit, in October.",
    ]
    assert ranked("When does phase 3 start?", phases)[0] == phases[2]


def test_nothing_is_found_for_words_that_neither_ranking_knows(ranked):
    assert ranked("самолёт", ["Дети читают книги."], language="ru") == []


@pytest.fixture(scope="module")
def reranker():
    return cached_reranker(DEFAULT_RERANKER)


def test_the_reranker_prefers_the_passage_that_answers(embedder, reranker):
    texts = [
        "How many people live in Berlin is often asked.",
        "Berlin has 3.7 million inhabitants.",
    ]
    builds, query = [make_build("a", texts, embedder)], "How many people live in Berlin?"
    plain, reranked = (rank_passages(embedder, query, builds, 2, r) for r in (None, reranker))

    def standing(hits):
        scores = {hit.position: hit.score for hit in hits}
        return scores[1] / scores[0]

    assert standing(reranked) > standing(plain)


def test_the_int8_graph_agrees_with_pytorch(reranker):
    need(find_spec("sentence_transformers"), "the models extra")
    original = load_reranker(str(model_file(DEFAULT_RERANKER, "config.json").parent))
    query = "How much holiday do I get?"
    expected = original.logits(query, HANDBOOK)
    assert reranker.logits(query, HANDBOOK) == pytest.approx(expected, abs=0.5)


def test_confidence_is_low_when_nothing_answers(embedder, reranker):
    builds = [make_build("a", HANDBOOK, embedder)]

    def confidence(query):
        return max(hit.confidence for hit in rank_passages(embedder, query, builds, 5, reranker))

    assert confidence("How much paid holiday do employees get?") > 0.8
    assert confidence("Do employees get a company car?") < LOW_CONFIDENCE


def test_other_languages_and_a_crowd_get_the_fused_order(embedder, reranker, monkeypatch):
    assert reranker.logits("Wie viele Tage Urlaub habe ich?", HANDBOOK) is None
    assert reranker.logits("Urlaub", ["Die Angestellten haben dreißig Tage Urlaub."]) is None
    builds, query = [make_build("a", HANDBOOK, embedder)], "stolen laptop"
    monkeypatch.setattr(reranker, "_places", threading.Semaphore(0))
    busy = rank_passages(embedder, query, builds, 5, reranker)
    assert busy == rank_passages(embedder, query, builds, 5)


@pytest.mark.parametrize("reranked", [False, True])
def test_a_follow_up_has_its_context_and_a_new_subject_has_not(embedder, reranker, reranked):
    texts = [
        *HANDBOOK,
        "Contractors receive no paid holiday.",
        "Contractors park behind the warehouse.",
        "For contractors, the badge is green.",
    ]
    builds, model = [make_build("a", texts, embedder)], reranker if reranked else None
    history = [Said("user", "How much paid holiday do we get?"), Said("assistant", "Thirty days.")]

    def best(query):
        return rank_passages(embedder, query, builds, 9, model, history=history)

    about_contractors = [hit.position for hit in best("And for contractors?") if hit.position > 3]
    assert about_contractors[0] == 4
    assert best("When is lunch served?")[0].position == 1
    assert best("What is the dress code?")[0].confidence < LOW_CONFIDENCE
