"""The real settings, pointed at a scratch folder and at loopback alone."""

import atexit
import os
import shutil
import tempfile

_scratch = tempfile.mkdtemp(prefix="whyshelf-test-")
atexit.register(shutil.rmtree, _scratch, ignore_errors=True)
for _name in (
    "DATABASE_URL",
    "REDIS_URL",
    "WHYSHELF_BASE_URL",
    "WHYSHELF_EXPLAINER",
    "WHYSHELF_RETENTION_DAYS",
):
    os.environ.pop(_name, None)
os.environ |= {
    "WHYSHELF_DATA_DIR": _scratch,
    "WHYSHELF_FETCH_NETWORKS": "127.0.0.0/8",
    "WHYSHELF_SIMILARITY_MODEL": "off",
    "DATABASE_URL": os.environ.get("TEST_DATABASE_URL", ""),
}

from reader.settings import *  # noqa: E402, F403
from reader.settings import DATABASES  # noqa: E402

if not os.environ["DATABASE_URL"]:
    DATABASES["default"]["TEST"] = {"NAME": f"{_scratch}/test.sqlite3"}  # a file, so that threads share it
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
