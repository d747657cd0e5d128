import os
import subprocess
import sys
import time

import pytest

from reader.errors import Refusal
from reader.ingest import children
from reader.ingest.children import Children
from rig.installation import eventually


def test_a_job_that_overruns_or_breaks_fails_alone(monkeypatch):
    monkeypatch.setattr(children, "MAX_SECONDS", 1)
    monkeypatch.setattr(children, "COUNT", 1)
    with Children() as pool:
        slow, broken, fine = pool.submit(time.sleep, 30), pool.submit(int, "x"), pool.submit(os.getpid)
        with pytest.raises(Refusal, match="more than 1 seconds"):
            slow.result()
        with pytest.raises(Refusal, match="could not read"):
            broken.result()
        assert fine.result() != os.getpid()
    with pytest.raises(ProcessLookupError):
        os.kill(fine.result(), 0)


def test_a_child_that_was_killed_while_idle_fails_no_job(monkeypatch):
    monkeypatch.setattr(children, "COUNT", 1)
    with Children() as pool:
        child = pool.submit(os.getpid).result()
        os.kill(child, 9)
        os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
        assert pool.submit(int, "7").result() == 7


def test_leaving_cuts_off_a_job_that_is_running():
    with Children() as pool:
        job = pool.submit(time.sleep, 30)
        eventually(job.running)
    assert isinstance(job.exception(), Refusal)


def test_children_end_with_a_killed_parent():
    script = f"import os, {children.__name__} as c\n"
    script += "with c.Children() as pool: pool.submit(int).result(); os.kill(os.getpid(), 9)"
    # The child shares this stderr, so reading it to its end waits for the child too.
    done = subprocess.run([sys.executable, "-c", script], stderr=subprocess.PIPE, timeout=20)
    assert (done.returncode, done.stderr) == (-9, b"")
