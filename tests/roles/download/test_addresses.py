"""The pure parts: which addresses are public, which hosts are listed, and what of a URL is shown."""

from ipaddress import ip_address

import pytest

from swarm.roles.download.addresses import is_listed, is_public, literal
from swarm.state.urls import shown_url

PRIVATE = """0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 100.127.255.255 127.0.0.1 127.9.9.9 169.254.0.7 172.16.0.1 192.0.0.100
192.0.2.1 192.88.99.1 192.168.1.1 198.18.0.1 224.0.0.1 239.1.1.1 240.0.0.1 255.255.255.255 168.63.129.16"""
PRIVATE_6 = ":: ::1 ::8.8.8.8 ::ffff:0:a00:1 64:ff9b:1::1 2001::1 2001:db8::1 3fff::1 fd00::1 fe80::1%1 fec0::1 ff0e::1"


def spellings(address):
    sixtofour = ip_address(b"\x20\x02" + ip_address(address).packed + bytes(10))
    return [*map(ip_address, (address, f"::ffff:{address}", f"64:ff9b::{address}")), sixtofour]


def test_a_private_address_is_private_inside_ipv6_too():
    assert [address for given in PRIVATE.split() for address in spellings(given) if is_public(address)] == []
    assert [address for address in PRIVATE_6.split() if is_public(ip_address(address))] == []


def test_public_addresses_are_public():
    assert all(map(is_public, [*spellings("8.8.8.8"), *map(ip_address, ("100.128.0.1", "172.32.0.1", "2606:4700::1"))]))


@pytest.mark.parametrize("host", ["2130706433", "0x7f000001", "0x7f.1", "0177.0.0.1", "127.1", "127.0.0.1.", "0"])
def test_an_odd_spelling_is_neither_an_address_nor_a_name(host):
    with pytest.raises(ValueError, match=r"address"):
        literal(host)


def test_a_name_may_have_digits():
    assert [literal(host) for host in ("163.com", "1.2.3.4.example", "host1", "cafe")] == [None] * 4


def test_the_allow_list_matches_whole_hosts_and_ports():
    entries = ["Wiki.test", "files.test:8080", "[fd00::1]:80", "fd00::2:80"]
    listed = [("wiki.test", 1), ("wiki.test.", 1), ("files.test", 8080), ("fd00::1", 80), ("fd00::2:80", 1)]
    others = [("a.wiki.test", 80), ("wiki.test.evil", 80), ("files.test", 80), ("fd00::1", 81), ("fd00::2", 80)]
    assert [pair for pair in listed + others if is_listed(*pair, entries)] == listed


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://a.test/@ann/q3.pdf", "https://a.test/@ann/q3.pdf"),
        ("https://ann:se@cret@a.test:8/q#secret", "https://a.test:8/q"),
        ("https://secret@[::1]:8?to=a@b&key=secret", "https://[::1]:8?***"),
        ("https://a.test/q;session=secret", "https://a.test/q;***"),
        ("https://ann:se/cret@a.test/", "https://***"),
        ("https://ann:se?cret@a.test/", "https://***"),
        ("ann:secret@a.test", "***"),
        ("http://a.test/\x1b\udcff", "http://a.test/\ufffd\ufffd"),
    ],
)
def test_a_url_is_shown_without_its_secrets(url, shown):
    assert shown_url(url) == shown
