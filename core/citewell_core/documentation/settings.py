"""The website that the assistant may search."""

from pydantic import Field

from citewell_core.fetching.addresses import WebAddress
from citewell_core.settings import EnvironmentSettings


class WebsiteSettings(EnvironmentSettings):
    website_url: WebAddress | None = None
    website_max_pages: int = Field(default=200, ge=1, le=2000)
