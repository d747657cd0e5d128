"""The broker and the cache, against a Redis whose certificate is for 127.0.0.1 and is its own authority."""

import subprocess
from contextlib import suppress

import pytest
import redis

from rig.installation import Installation
from rig.servers import Redis, program

CONNECT = """
from django.core.cache import cache
from kombu.exceptions import OperationalError
from reader.celery import app

cache.set("probe", "cache")
print(cache.get("probe", "refused"))
try:
    app.send_task("probe")
    print("broker")
except OperationalError as error:
    print("refused" if "CERTIFICATE_VERIFY_FAILED" in str(error) else error)
"""


class SecureRedis(Redis):
    def prepare(self):
        request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=redis"
        command = [program("openssl"), *request.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
        subprocess.run(command, check=True, stderr=subprocess.DEVNULL, **self.options)

    def command(self):
        tls = f"--port 0 --tls-port {self.port} --tls-cert-file cert.pem --tls-key-file key.pem"
        return [*super().command(), *tls.split(), "--tls-auth-clients", "no"]

    def address(self, host, query):
        return f"rediss://:swordfish@{host}:{self.port}/0" + query.format(ca=f"{self.folder}/cert.pem")

    def answers(self):
        with suppress(redis.ConnectionError):
            return redis.Redis.from_url(self.address("127.0.0.1", "?ssl_ca_certs={ca}")).ping()


@pytest.fixture(scope="module")
def server():
    with SecureRedis() as running:
        yield running


@pytest.mark.parametrize(
    ("host", "query", "expected"),
    [
        ("127.0.0.1", "?ssl_ca_certs={ca}", "cache broker"),
        ("127.0.0.1", "?ssl_ca_certs={ca}&ssl_cert_reqs=CERT_REQUIRED", "cache broker"),
        ("127.0.0.1", "", "refused refused"),
        ("localhost", "?ssl_ca_certs={ca}", "refused refused"),
    ],
    ids=["private authority", "as Celery spells it", "unknown authority", "another name"],
)
def test_only_a_trusted_certificate_for_the_host_is_accepted(server, tmp_path, host, query, expected):
    whyshelf = Installation(tmp_path, REDIS_URL=server.address(host, query))
    assert whyshelf.run("shell", "--no-imports", "-c", CONNECT).split() == expected.split()


@pytest.mark.parametrize(
    "url",
    [
        "rediss://127.0.0.1/0?ssl_cert_reqs=none",
        "rediss://127.0.0.1/0?ssl_check_hostname=false",
        "redis://127.0.0.1/0?ssl_ca_certs=ca.pem",
    ],
)
def test_an_address_that_only_looks_verified_is_refused(tmp_path, url):
    assert Installation(tmp_path, REDIS_URL=url).attempt("check").stderr.startswith("REDIS_URL must be ")
