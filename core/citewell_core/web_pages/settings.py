"""The settings of web pages."""

from pydantic import Field

from citewell_core.settings import EnvironmentSettings


class WebPageSettings(EnvironmentSettings):
    live_seconds: float = Field(default=5, gt=0)
    sitemap_max_pages: int = Field(default=5000, ge=1)
    obey_robots_txt: bool = True
