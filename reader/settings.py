"""Django's settings, derived from the environment variables in docs/commands.md."""

import os
from pathlib import Path

import dj_database_url
import platformdirs

DATA_DIR = Path(os.environ.get("WHYSHELF_DATA_DIR") or platformdirs.user_data_dir("whyshelf"))
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
REDIS_URL = os.environ.get("REDIS_URL", "")
BASE_URL = os.environ.get("WHYSHELF_BASE_URL", "").rstrip("/")
FETCH_NETWORKS = os.environ.get("WHYSHELF_FETCH_NETWORKS") or "public"
SIMILARITY_MODEL = os.environ.get("WHYSHELF_SIMILARITY_MODEL", "")  # empty: the default model
RETENTION_DAYS = int(os.environ.get("WHYSHELF_RETENTION_DAYS") or 90)
EXPLAINER = os.environ.get("WHYSHELF_EXPLAINER") or "listen"
SECRET_KEY = "replaced-shortly"
INSTALLED_APPS = ["reader", "django.contrib.auth", "django.contrib.contenttypes", "django.contrib.sessions"]
AUTH_USER_MODEL = "reader.User"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
ROOT_URLCONF = "reader.urls"
TIME_ZONE = "UTC"
DATABASES = {"default": dj_database_url.parse(os.environ.get("DATABASE_URL") or f"sqlite:///{DATA_DIR}/whyshelf.sqlite3")}
if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["OPTIONS"] = {"transaction_mode": "IMMEDIATE", "timeout": 30, "init_command": "PRAGMA journal_mode=WAL"}
