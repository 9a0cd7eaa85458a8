"""Web addresses as people type them, and which network addresses are public."""

import re
from ipaddress import IPv4Address, IPv6Address, ip_network
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, StringConstraints

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(/|$))", re.IGNORECASE)
_ROUTED_IPV6 = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
_ISATAP_MARKS = (0x0000_5EFE, 0x0200_5EFE)
# Python counts some of these as global: protocol assignments, 6to4 relays, Azure's host agent,
# and the IPv6 special-purpose block, which holds Teredo.
_SPECIAL = tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16", "2001::/23")))


def normalise_url(text: str) -> str:
    """One spelling per page. "example.org/a" means https, and the fragment is dropped."""
    import httpx2

    try:
        url = httpx2.URL(text if _SCHEME.match(text) else f"https://{text.removeprefix('//')}")
        is_usable = bool(url.host) and "%" not in url.host and 0 < (url.port or 1) < 2**16
    except (httpx2.InvalidURL, UnicodeError) as error:
        raise ValueError("This is not a web address.") from error
    if url.scheme not in ("http", "https"):
        raise ValueError("Only http and https addresses can be fetched.")
    if not is_usable:
        raise ValueError("This is not a web address.")
    if url.userinfo:
        raise ValueError("An address must not hold a user name or password.")
    return str(url.copy_with(fragment=None, raw_path=url.raw_path))


WebAddress = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=2000),
    AfterValidator(normalise_url),
]


def site_of(url: str) -> str:
    return (urlsplit(url).hostname or "").removeprefix("www.")


def is_public(address: IPv4Address | IPv6Address) -> bool:
    """An IPv6 address that carries an IPv4 one is only as public as that one."""
    if isinstance(address, IPv6Address):
        last = IPv4Address(address.packed[-4:])
        if address.ipv4_mapped or address in _NAT64:
            return is_public(last)
        is_isatap = int.from_bytes(address.packed[8:12]) in _ISATAP_MARKS
        carried = address.sixtofour or (last if is_isatap else None)
        if address not in _ROUTED_IPV6 or (carried and not is_public(carried)):
            return False
    is_special = address.is_multicast or any(address in network for network in _SPECIAL)
    return address.is_global and not is_special
