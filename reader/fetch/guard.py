"""Where the server may connect. An address is resolved once, and only what was checked is dialled."""

import socket
import time
from functools import cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from reader.errors import Refusal
from reader.fetch.proxy import tunnel
from reader.runtime.environment import fetch_proxy

SETTING = "WHYSHELF_FETCH_NETWORKS"
CONNECT_SECONDS = 5.0

_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Relays and reserved ranges that some versions of Python count as global.
_SPECIAL = [
    ip_network(net) for net in ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16", "3fff::/20")
]


class NoAnswer(Refusal):
    """No publisher was heard from, so the fault may lie with this machine's network.

    That includes a forbidden address and an untrusted certificate, which a hotel's sign-in page causes.
    """


def allows(networks: str, address: str) -> bool:
    """`networks` is a comma-separated list of `public` and CIDR ranges."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address) and ip.ipv4_mapped:
        ip = ip.ipv4_mapped
    return any(_is_public(ip) if network is None else ip in network for network in _ranges(networks))


def connect(host: str, port: int, networks: str, deadline: float) -> socket.socket:
    """A connection to the first of the host's allowed addresses that answers, through any proxy."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (socket.gaierror, UnicodeError):
        raise NoAnswer(f"No server called {host} was found.") from None
    addresses = [str(info[4][0]) for info in found if allows(networks, str(info[4][0]))]
    if not addresses:
        raise NoAnswer(f"{host} is outside the networks that {SETTING} allows.")

    def dial(address: str, patience: float) -> socket.socket:
        seconds = max(min(patience, deadline - time.monotonic()), 0.01)
        if proxy := fetch_proxy():
            return tunnel(proxy, address, port, seconds)
        return socket.create_connection((address, port), seconds)

    for address in addresses[:-1]:
        try:
            return dial(address, CONNECT_SECONDS)
        except OSError:
            continue
    return dial(addresses[-1], 2 * CONNECT_SECONDS)


def _is_public(ip: IPv4Address | IPv6Address) -> bool:
    if ip in _NAT64:  # how a machine with IPv6 alone reaches IPv4
        ip = IPv4Address(ip.packed[-4:])
    unicast = ip in _UNICAST if ip.version == 6 else not ip.is_multicast
    return unicast and ip.is_global and not any(ip in network for network in _SPECIAL)


@cache
def _ranges(networks: str) -> list[IPv4Network | IPv6Network | None]:
    """None stands for `public`."""
    names = networks.lower().replace(",", " ").split()
    try:
        return [None if name == "public" else ip_network(name, strict=False) for name in names]
    except ValueError:
        raise Refusal(f"{SETTING} must list `public` or ranges such as 10.0.0.0/8, with commas.") from None
