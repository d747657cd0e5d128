"""A tunnel through the operator's HTTP proxy.

The proxy is given an IP address and never a name, as its own look-up could lead where the guard forbids.
"""

import re
import socket
import time
from base64 import b64encode
from contextlib import ExitStack
from urllib.parse import SplitResult, unquote_to_bytes

from reader.runtime.environment import PROXY

MAX_ANSWER_BYTES = 16_000


class Failed(OSError):
    """Its message is for the reader, so it leaves out the proxy's address and password."""


def tunnel(proxy: SplitResult, address: str, port: int, seconds: float) -> socket.socket:
    deadline = time.monotonic() + seconds
    target = f"[{address}]:{port}" if ":" in address else f"{address}:{port}"
    request = f"CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n"
    if proxy.username:
        secret = b64encode(unquote_to_bytes(f"{proxy.username}:{proxy.password or ''}")).decode()
        request += f"Proxy-Authorization: Basic {secret}\r\n"
    with ExitStack() as stack:
        try:
            line = stack.enter_context(socket.create_connection((proxy.hostname, proxy.port or 80), seconds))
        except OSError:
            raise Failed(f"The proxy that {PROXY} names could not be reached.") from None
        line.sendall(f"{request}\r\n".encode())
        status = _status(line, deadline)
        if status == 407:
            raise Failed(f"The proxy wants a valid name and password in {PROXY} (HTTP 407).")
        if not 200 <= status < 300:
            raise Failed(f"The proxy did not connect to port {port} of this server (HTTP {status}).")
        stack.pop_all()
    return line


def _status(line: socket.socket, deadline: float) -> int:
    """Reads a byte at a time, since whatever follows the headers belongs to the tunnel."""
    answer = bytearray()
    while not answer.endswith((b"\n\r\n", b"\n\n")) and len(answer) < MAX_ANSWER_BYTES:
        if (left := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        line.settimeout(left)
        if not (byte := line.recv(1)):
            break
        answer += byte
    if not (status := re.match(rb"HTTP/1\.\d (\d{3})", answer)):
        raise Failed(f"What {PROXY} names did not answer as an HTTP proxy.")
    return int(status[1])
