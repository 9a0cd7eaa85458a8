"""What a site's robots.txt lets Citewell read of the pages that nobody named one by one."""

from typing import TYPE_CHECKING
from urllib.parse import urljoin

from citewell_core.fetching.addresses import site_of
from citewell_core.fetching.errors import FetchFailed
from citewell_core.installation import Installation
from citewell_core.web_pages.settings import WebPageSettings

if TYPE_CHECKING:
    from protego import Protego

_PRODUCT = "Citewell"
_MAX_BYTES = 512 * 1024  # RFC 9309 asks that this much be read.
_TOO_MANY_REQUESTS = 429

FORBIDDEN = (
    f"The site's robots.txt does not let {_PRODUCT} read these pages. If the site is yours, allow "
    f"the user agent {_PRODUCT} there, or set CITEWELL_OBEY_ROBOTS_TXT=false."
)


class Robots:
    """Make one per job: it reads each site's file once."""

    def __init__(self, installation: Installation) -> None:
        self._installation = installation
        self._rules: dict[str, Protego] = {}

    def allows(self, url: str) -> bool:
        if not self._installation.settings_of(WebPageSettings).obey_robots_txt:
            return True
        from protego import Protego

        site = site_of(url)
        if site not in self._rules:
            self._rules[site] = Protego.parse(self._read(urljoin(url, "/robots.txt")))
        return self._rules[site].can_fetch(url, _PRODUCT)

    def _read(self, url: str) -> str:
        """As RFC 9309 has it, a missing file allows everything, and a failing server nothing."""
        from citewell_core.fetching.clients import explained, guarded_client

        try:
            with explained(), guarded_client(self._installation, follow_redirects=True) as client:
                response = client.get(url)
                if response.is_client_error and response.status_code != _TOO_MANY_REQUESTS:
                    return ""
                content = response.raise_for_status().content
        except FetchFailed as failure:
            if failure.answer is None:  # The trouble is with the site, not with this file.
                raise
            raise FetchFailed(f"The site's robots.txt could not be read. {failure}") from failure
        return content[:_MAX_BYTES].decode("utf-8-sig", errors="replace")
