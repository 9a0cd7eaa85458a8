"""What Prometheus reads from one API process."""

from collections.abc import Iterator
from dataclasses import asdict

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from pydantic import Field, SecretStr
from sqlalchemy.exc import SQLAlchemyError

from citewell_core.installation import Installation
from citewell_core.operations.readiness import problems
from citewell_core.operations.statistics import statistics
from citewell_core.settings import EnvironmentSettings


class MetricsSettings(EnvironmentSettings):
    metrics_token: SecretStr | None = Field(default=None, min_length=16)


class Metrics:
    def __init__(self, installation: Installation) -> None:
        self._installation = installation
        self.registry = CollectorRegistry()
        self.requests = Counter(
            "citewell_http_requests",
            "Answered requests.",
            ["operation", "status"],
            registry=self.registry,
        )
        self.seconds = Histogram(
            "citewell_http_response_seconds",
            "The time until a response began.",
            ["operation"],
            registry=self.registry,
        )
        ProcessCollector(registry=self.registry)
        self.registry.register(self)

    def collect(self) -> Iterator[Metric]:
        up = GaugeMetricFamily("citewell_part_up", "Whether it can serve.", labels=["part"])
        for part, problem in problems(self._installation).items():
            up.add_metric([part], problem is None)
        yield up
        try:
            with self._installation.transaction() as db:
                figures = asdict(statistics(db))
        except SQLAlchemyError:
            return  # The gauge above says so.
        for name, value in figures.items():
            meaning = f"{name.replace('_', ' ').capitalize()}, in the whole installation."
            yield GaugeMetricFamily(f"citewell_{name}", meaning, value)
