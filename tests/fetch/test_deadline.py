import socket
import time

import pytest

from reader.fetch.deadline import cut_off


def test_each_line_is_cut_off_at_its_own_deadline():
    (patient, its_server), (hurried, silent_server) = socket.socketpair(), socket.socketpair()
    with patient, its_server, hurried, silent_server, cut_off(patient, time.monotonic() + 3600):
        hurried.settimeout(60)
        heard = None
        with pytest.raises(TimeoutError), cut_off(hurried, time.monotonic() + 0.01):
            heard = hurried.recv(1)
        its_server.send(b"x")
        assert (heard, patient.recv(1)) == (b"", b"x")
