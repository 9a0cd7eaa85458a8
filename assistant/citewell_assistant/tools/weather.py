"""The example of a plug-in tool: the weather, from Open-Meteo. It is off until switched on."""

from typing import Any

import httpx2

from citewell_assistant.calls import SlowContext
from citewell_assistant.tool import tool
from citewell_core.errors import NotFound, Unavailable
from citewell_core.settings import EnvironmentSettings

_CURRENT = "temperature_2m,relative_humidity_2m,precipitation,wind_speed_10m"


class WeatherSettings(EnvironmentSettings):
    weather_geocoding_url: str = "https://geocoding-api.open-meteo.com/v1/search"
    weather_forecast_url: str = "https://api.open-meteo.com/v1/forecast"


@tool("weather", everywhere=True, opt_in=True, untrusted=True)
async def weather_query(ctx: SlowContext, city: str) -> dict[str, Any]:
    """Get the current weather in a city."""
    settings = ctx.installation.settings_of(WeatherSettings)
    found = await _get(settings.weather_geocoding_url, name=city, count=1)
    if not found.get("results"):
        raise NotFound(f"Open-Meteo knows no place named {city!r}.")
    place = found["results"][0]
    forecast = await _get(
        settings.weather_forecast_url,
        latitude=place["latitude"],
        longitude=place["longitude"],
        current=_CURRENT,
    )
    return {
        "place": place["name"],
        "country": place.get("country"),
        "current": forecast["current"],
        "units": forecast["current_units"],
    }


async def _get(url: str, **query: Any) -> Any:
    try:
        async with httpx2.AsyncClient(timeout=10) as client:
            return (await client.get(url, params=query)).raise_for_status().json()
    except httpx2.HTTPError as error:
        raise Unavailable(f"Open-Meteo did not answer: {error}") from None
