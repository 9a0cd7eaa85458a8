"""What callers say about suites, questions and runs, and what they are told."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, StringConstraints, model_validator
from pydantic.config import JsonDict

from citewell_core.agents.schemas import Number
from citewell_core.editing import Changes
from citewell_core.schema import Name, Schema, ShortText
from citewell_core.sources.schemas import TopK
from citewell_core.suites.records import RunState, Verdict

MAX_CASES = 2000
MAX_DRAFTED = 20

Question = Annotated[ShortText, StringConstraints(min_length=1)]


class NewSuite(Schema):
    name: Name
    agent_id: Name | None = Field(default=None, description="None tests the project's search.")


class SuiteChanges(Changes):
    clearable = ("agent_id",)

    base_version: Number = Field(exclude=True)
    name: Name | None = None
    agent_id: Name | None = None


class CaseContent(Schema):
    question: Question
    source_ref: Name | None = Field(default=None, description="The source that should be found.")
    page: Number | None = None
    must_say: ShortText = Field(default="", description="What a right answer says.")


_EXAMPLE: JsonDict = {"question": "How long is the warranty?", "mustSay": "Two years"}


class NewCase(CaseContent):
    model_config = ConfigDict(json_schema_extra={"examples": [_EXAMPLE]})

    @model_validator(mode="after")
    def _expects_something(self) -> Self:
        if self.page and not self.source_ref:
            raise ValueError("A page needs its source.")
        if not (self.source_ref or self.must_say):
            raise ValueError("A question needs its expected source, or what the answer must say.")
        return self


class CaseEdit(NewCase):
    model_config = ConfigDict(json_schema_extra={"examples": [{**_EXAMPLE, "baseVersion": 1}]})

    base_version: Number


class NewCases(Schema):
    cases: list[NewCase] = Field(min_length=1, max_length=MAX_CASES)
    from_message: Name | None = Field(
        default=None, description="A message of the conversation that they were taken from."
    )


class AddedCases(Schema):
    added: int
    duplicates: int = Field(description="Left out, because the suite has them already.")
    ignored: list[str] = Field(default=[], description="What a file held besides questions.")


class CaseDrafting(Schema):
    count: int = Field(default=5, ge=1, le=MAX_DRAFTED)
    refs: list[Name] = Field(default=[], max_length=MAX_DRAFTED)


class ShownCase(CaseContent):
    source_name: str | None = Field(description="None if there is no source, or it is gone.")


class CaseView(ShownCase):
    id: str
    version: int


class RunRequest(Schema):
    revision: Number | None = Field(default=None, description="The agent's newest by default.")
    top_k: TopK = 5
    judge: bool = True


class Scores(Schema):
    searched: int = Field(description="The questions that expect a source.")
    hit_rate: float | None
    mrr: float | None
    passed: int
    failed: int
    errors: int = Field(description="Answers that could not be judged. They are in no score.")
    pass_rate: float | None


class RunSummary(Schema):
    """Every figure covers only what the caller may see."""

    id: str
    suite_id: str
    suite_name: str
    agent_id: str | None
    revision: int | None
    top_k: int
    state: RunState
    message: str | None
    started_by: str | None
    created_at: datetime
    finished_at: datetime | None
    run_url: str | None
    done: int
    total: int
    hidden: int = Field(description="Questions or answers that draw on sources closed to you.")
    scores: Scores
    previous: Scores | None = Field(description="Of the earlier results that `worse` uses.")
    worse: int


class FoundPassage(Schema):
    knowledge_ref: str
    name: str
    revision: int
    position: int
    section: str
    page: int | None


class ResultView(ShownCase):
    id: str
    done: bool
    rank: int | None
    hits: list[FoundPassage | None] = Field(description="Null for a source that you cannot open.")
    answer: str | None
    answer_withheld: bool
    unsupported: list[str] = Field(description="What the answer says and its passages do not.")
    verdict: Verdict | None
    reason: str | None
    previous_rank: int | None
    worse: list[Literal["rank", "answer"]]


class RunReport(RunSummary):
    results: list[ResultView] = Field(description="What got worse comes first, then what failed.")


class SuiteView(Schema):
    id: str
    name: str
    version: int
    agent_id: str | None
    agent_name: str | None
    case_count: int
    latest_run: RunSummary | None
