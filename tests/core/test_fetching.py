"""Requests go only to this test's own servers. Other addresses are judged, never connected to."""

import asyncio
import gzip
import ssl
from ipaddress import IPv4Address, IPv6Address, ip_address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewell_core.fetching import guard
from citewell_core.fetching.addresses import is_public, normalise_url
from citewell_core.fetching.clients import explained, guarded_async_client, guarded_client
from citewell_core.fetching.errors import AddressRefused, FetchFailed
from support.certificates import self_signed
from support.website import website


@pytest.fixture(params=["sync", "async"])
def get(request, installation, site):
    def blocking(url, **limits):
        with explained(), guarded_client(installation, follow_redirects=True, **limits) as client:
            return client.get(url).raise_for_status()

    async def awaiting(url, **limits):
        with explained():
            async with guarded_async_client(
                installation, follow_redirects=True, **limits
            ) as client:
                return (await client.get(url)).raise_for_status()

    if request.param == "sync":
        return blocking
    return lambda url, **limits: asyncio.run(awaiting(url, **limits))


@pytest.mark.parametrize(
    "address",
    [
        *("0.0.0.0", "10.1.2.3", "100.64.0.1", "127.8.8.8", "169.254.7.7", "172.16.0.1"),
        *("192.168.1.1", "192.0.0.100", "198.18.0.1", "224.0.0.1", "255.255.255.255"),
        *("::", "::1", "fe80::1", "fec0::1", "fd00::1", "ff02::1", "::10.0.0.1"),
        *("::ffff:0:10.0.0.1", "64:ff9b:1::1", "2001::1", "2600::5efe:10.0.0.1"),
    ],
)
def test_these_addresses_are_not_public(address):
    assert not is_public(ip_address(address))


@pytest.mark.parametrize("address", ["93.184.216.34", "2600::1", "64:ff9b::93.184.216.34"])
def test_these_addresses_are_public(address):
    assert is_public(ip_address(address))


@given(st.ip_addresses(v=4))
def test_wrapping_an_address_in_ipv6_changes_nothing(address: IPv4Address):
    six_to_four = IPv6Address(b"\x20\x02" + address.packed + bytes(10))
    forms = [ip_address(f"::ffff:{address}"), ip_address(f"64:ff9b::{address}"), six_to_four]
    assert is_public(forms[0]) == is_public(address)
    assert is_public(address) or not any(map(is_public, forms))


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        ("Example.test/a b#top", "https://example.test/a%20b"),
        ("example.test:8443", "https://example.test:8443/"),
        ("HTTP://example.test:80?q=1", "http://example.test/?q=1"),
        ("https://bücher.test/", "https://xn--bcher-kva.test/"),
    ],
)
def test_an_address_has_one_spelling(typed, address):
    assert normalise_url(typed) == address


@pytest.mark.parametrize(
    "typed",
    ["file:///a", "ftp://a.test", "data:,a", "http://", "http://u:p@a.test", "two words"],
)
def test_other_addresses_are_refused(typed):
    with pytest.raises(ValueError, match="address"):
        normalise_url(typed)


@pytest.mark.parametrize(
    ("allowed", "found", "passes"),
    [
        ("", ["93.184.216.34"], True),
        ("", ["93.184.216.34", "10.0.0.1"], False),
        ("other.test, WIKI.test", ["10.0.0.1"], True),
        ("https://wiki.test/", ["10.0.0.1"], True),
        ("wiki.test:8080", ["10.0.0.1"], False),
        ("10.0.0.0/24", ["10.0.0.1"], True),
        ("10.0.0.0/24, ::1", ["10.0.1.1"], False),
    ],
)
def test_the_setting_allows_names_and_ranges(installation, monkeypatch, allowed, found, passes):
    monkeypatch.setenv("CITEWELL_FETCH_ALLOWED_HOSTS", allowed)
    monkeypatch.setattr(guard, "resolve", lambda host: found)
    judge = guard.Guard(installation)
    if passes:
        assert judge.addresses("wiki.test", 443, 30) == found
    else:
        with pytest.raises(AddressRefused):
            judge.addresses("wiki.test", 443, 30)


def test_a_name_for_a_local_address_is_never_connected_to(get, site):
    with pytest.raises(AddressRefused, match="CITEWELL_FETCH_ALLOWED_HOSTS"):
        get(site.url(host="public.test"))
    assert site.connections == 0


def test_each_redirect_is_checked(get, site):
    with website() as other:
        with pytest.raises(AddressRefused):
            get(site.serve("/away", status=302, Location=other.serve("/", "secret")))
        with pytest.raises(AddressRefused, match="http and https"):
            get(site.serve("/ftp", status=302, Location=other.url(scheme="ftp")))
        assert other.connections == 0
    with pytest.raises(FetchFailed, match="redirects more than"):
        get(site.serve("/loop", status=302, Location="/loop"))


def test_the_name_is_resolved_once_and_proxies_are_ignored(get, site, monkeypatch):
    asked = []
    monkeypatch.setenv("CITEWELL_FETCH_ALLOWED_HOSTS", "localhost")
    monkeypatch.setattr(guard, "resolve", lambda host: asked.append(host) or ["127.0.0.1"])
    site.serve("/", "hello")
    with website() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url())
        monkeypatch.setenv("no_proxy", "")
        assert get(site.url(host="localhost")).text == "hello"
        assert (asked, proxy.connections) == (["localhost"], 0)


def test_size_is_limited_after_unpacking(get, site):
    small = site.serve("/small", gzip.compress(b"hello"), Content_Encoding="gzip")
    bomb = site.serve("/bomb", gzip.compress(bytes(8_000_000)), Content_Encoding="gzip")
    assert get(small, megabytes=1).text == "hello"
    with pytest.raises(FetchFailed, match="larger than the limit of 1 MB"):
        get(bomb, megabytes=1)


@pytest.mark.parametrize("opening", [b"HTTP/1.0 200 OK\r\nX-Slow: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_a_dripping_server_is_cut_off(get, site, opening):
    with pytest.raises(FetchFailed, match="in time"):
        get(site.drip("/", opening), seconds=0.5)


@pytest.mark.parametrize(
    ("trusted", "host"), [(True, "127.0.0.1"), (False, "127.0.0.1"), (True, "localhost")]
)
def test_tls_is_verified_against_the_name(get, tmp_path, monkeypatch, trusted, host):
    certificate, key = self_signed(tmp_path)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    monkeypatch.setenv("CITEWELL_FETCH_ALLOWED_HOSTS", host)
    if trusted:
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with website(tls) as secure:
        secure.serve("/", "hello")
        url = secure.url(host=host, scheme="https")
        if trusted and host == "127.0.0.1":
            assert get(url).text == "hello"
        else:
            with pytest.raises(FetchFailed, match="certificate"):
                get(url)
