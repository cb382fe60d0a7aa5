"""The address guard: which IP addresses and hosts a download may reach. It makes no connection."""

import re
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from swarm.state.precompiled import compiled

Address = IPv4Address | IPv6Address

_NAT64 = ip_network("64:ff9b::/96")
_UNICAST = ip_network("2000::/3")
# What `is_global` lets through in some versions of Python, and Azure's host agent, whose address only looks public.
_SPECIAL = tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32", "2001::/23", "3fff::/20")))
_ENDS_IN_A_NUMBER = compiled(r"(?:.*\.)?(?:[0-9]+|0x[0-9a-f]*)\.?", re.IGNORECASE)


def is_public(address: Address) -> bool:
    address = _unwrapped(address)
    if address.version == 6 and address not in _UNICAST:
        return False
    return address.is_global and not address.is_multicast and not any(address in special for special in _SPECIAL)


def is_link_local(address: Address) -> bool:
    return _unwrapped(address).is_link_local


def literal(host: str) -> Address | None:
    """None for a name. Raises ValueError for a spelling such as 0x7f.1 or 2130706433, on which resolvers differ."""
    return ip_address(host) if ":" in host or _ENDS_IN_A_NUMBER.fullmatch(host) else None


def is_listed(host: str, port: int, entries: Iterable[str]) -> bool:
    """An entry is a host as URLs spell it, for any port, or HOST:PORT."""
    host = host.removesuffix(".")
    bracketed = f"[{host}]" if ":" in host else host
    return any(entry.lower().removesuffix(".") in (host, bracketed, f"{bracketed}:{port}") for entry in entries)


def _unwrapped(address: Address) -> Address:
    """The IPv4 address that an IPv6 address leads to, if it is a mapped, 6to4 or NAT64 one."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address
