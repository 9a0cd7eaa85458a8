"""Decides which network addresses a name may be reached at."""

import socket
import threading
from concurrent.futures import Future
from contextlib import suppress
from ipaddress import ip_address, ip_network
from urllib.parse import urlsplit

from citewell_core.fetching.addresses import is_public
from citewell_core.fetching.errors import AddressRefused, FetchFailed
from citewell_core.fetching.settings import FetchSettings
from citewell_core.installation import Installation

_LOOKUP_SECONDS = 5


def resolve(host: str) -> list[str]:
    """Also reads every spelling of a numeric address, such as 0x7f.1."""
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


class Guard:
    def __init__(self, installation: Installation) -> None:
        allowed = installation.settings_of(FetchSettings).fetch_allowed_hosts
        entries = allowed.lower().replace(",", " ").split()
        ranges = [entry for entry in entries if "/" in entry and "://" not in entry]
        self._networks = [ip_network(entry, strict=False) for entry in ranges]
        self._hosts = {_host_and_port(entry) for entry in entries if entry not in ranges}

    def addresses(self, host: str, port: int, seconds: float) -> list[str]:
        """Looks the name up once. Connect to these, never to the name, which may since differ."""
        found = _look_up(host, seconds)
        name = host.lower().rstrip(".")
        if self._hosts.isdisjoint({(name, None), (name, port)}) and not all(map(self._open, found)):
            raise AddressRefused(
                f"{host} is a private or local address, which Citewell does not fetch. "
                "An administrator can allow it in CITEWELL_FETCH_ALLOWED_HOSTS."
            )
        return found

    def _open(self, text: str) -> bool:
        address = ip_address(text)
        return is_public(address) or any(address in network for network in self._networks)


def refuse_private(installation: Installation, url: str) -> None:
    """An early answer for whoever saves an address. Every connection is checked again."""
    parts = urlsplit(url)
    port = parts.port or (443 if parts.scheme == "https" else 80)
    try:
        installation.shared(Guard).addresses(parts.hostname or "", port, _LOOKUP_SECONDS)
    except AddressRefused:
        raise
    except FetchFailed:
        pass  # An unknown name may exist by the time that it is used.


def _host_and_port(entry: str) -> tuple[str, int | None]:
    with suppress(ValueError):
        return str(ip_address(entry)), None
    parts = urlsplit(entry if "://" in entry else f"//{entry}")
    return (parts.hostname or "").rstrip(".").encode("idna").decode(), parts.port


def _look_up(host: str, seconds: float) -> list[str]:
    """In a thread, because the system's resolver takes no time limit."""
    answer: Future[list[str]] = Future()

    def ask() -> None:
        try:
            answer.set_result(resolve(host))
        except Exception as error:
            answer.set_exception(error)

    threading.Thread(target=ask, name="resolver", daemon=True).start()
    try:
        return answer.result(seconds)
    except (OSError, UnicodeError) as error:
        raise FetchFailed(f"The name {host} could not be found.") from error
