import socket
import time

import pytest

from reader.errors import Refusal
from reader.fetch import guard

INSIDE = """127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 192.0.0.200 224.0.0.1
255.255.255.255 :: ::1 fe80::1%lo fc00::1 fec0::1 ff02::1
::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1::"""


@pytest.mark.parametrize("address", INSIDE.split())
def test_public_leaves_out_every_inner_address(address):
    assert not guard.allows("public", address)


@pytest.mark.parametrize(
    "address", ["93.184.216.34", "2606:2800::1", "::ffff:93.184.216.34", "64:ff9b::5db8:d822"]
)
def test_public_addresses_are_allowed_only_if_named(address):
    assert guard.allows("public", address)
    assert not guard.allows("127.0.0.0/8", address)


def test_ranges_add_to_public():
    assert guard.allows("Public, 10.0.0.0/8", "10.1.2.3")
    assert not guard.allows("public,10.0.0.0/8", "192.168.1.1")


def test_a_mistyped_setting_is_named():
    with pytest.raises(Refusal, match="WHYSHELF_FETCH_NETWORKS must list"):
        guard.allows("pubic", "127.0.0.1")


def test_a_host_is_resolved_once_and_each_allowed_address_is_tried(monkeypatch):
    real, lookups = socket.getaddrinfo, []

    def resolve(host, *args, **kwargs):
        lookups.append(host)
        hosts = ["127.0.0.1", "127.0.1.2", "127.0.1.3"] if host == "news.test" else [host]
        return [info for each in hosts for info in real(each, *args, **kwargs)]

    with socket.create_server(("127.0.0.1", 0)) as forbidden:
        port = forbidden.getsockname()[1]
        with socket.socket() as closed, socket.create_server(("127.0.1.3", port)):
            closed.bind(("127.0.1.2", port))
            monkeypatch.setattr(socket, "getaddrinfo", resolve)
            with guard.connect("news.test", port, "127.0.1.0/24", time.monotonic() + 5) as line:
                assert line.getpeername()[0] == "127.0.1.3"
    assert lookups.count("news.test") == 1
