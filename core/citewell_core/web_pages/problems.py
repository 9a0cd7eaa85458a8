"""Records why a page's last good content is being kept."""

from citewell_core.database import now
from citewell_core.fetching.errors import FetchFailed
from citewell_core.web_pages.records import ProblemKind, WebPage

_GONE_STATUSES = (404, 410)
_EXCERPT_CHARACTERS = 500


class PageShrank(FetchFailed):
    def __init__(self, html: bytes, text: str, characters_before: int) -> None:
        super().__init__(
            f"The page lost most of its text ({characters_before:,} characters before, "
            f"{len(text):,} now), as a sign-in or maintenance page would. Its last good content "
            "is kept until someone accepts the change."
        )
        self.html = html
        self.excerpt = text[:_EXCERPT_CHARACTERS]


def note_problem(page: WebPage, failure: FetchFailed) -> None:
    since = page.problem_since or now()
    clear_problem(page)
    page.problem, page.problem_since = str(failure), since
    if isinstance(failure, PageShrank):
        page.problem_kind = ProblemKind.SHRUNK
        page.held_html, page.held_excerpt = failure.html, failure.excerpt
    else:
        is_gone = failure.answer in _GONE_STATUSES
        page.problem_kind = ProblemKind.GONE if is_gone else ProblemKind.FAILING


def clear_problem(page: WebPage) -> None:
    page.problem = page.problem_kind = page.problem_since = None
    page.held_html = page.held_excerpt = None
