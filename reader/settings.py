"""Django's settings, derived from the environment variables in docs/commands.md."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import platformdirs

from reader.runtime import environment
from reader.runtime.environment import secret_key, variable

# The environment

DEMO = "WHYSHELF_DEMO" in os.environ  # set by `serve --demo`, which must never touch the real data
DATA_DIR = Path(os.environ.get("WHYSHELF_DATA_DIR") or platformdirs.user_data_dir("whyshelf")).absolute()
if DEMO:
    DATA_DIR /= "demo"
    os.environ.update(DATABASE_URL="", REDIS_URL="", WHYSHELF_BASE_URL="")
_DATABASE = variable(
    "DATABASE_URL", environment.database, None, "like postgres://user:password@host:5432/name"
)
REDIS_URL = variable(
    "REDIS_URL",
    environment.redis_url,
    "",
    "like redis://host:6379/0 or rediss://host:6379/0?ssl_ca_certs=/path/ca.pem, with verification left on",
)
BASE_URL = variable(
    "WHYSHELF_BASE_URL", environment.origin, "", "like https://news.example.org, with no path"
)
FETCH_NETWORKS = variable(
    "WHYSHELF_FETCH_NETWORKS", environment.networks, "public", "a list like public,10.0.0.0/8"
)
environment.fetch_proxy()  # to stop now if it is malformed
SIMILARITY_MODEL = os.environ.get("WHYSHELF_SIMILARITY_MODEL", "")  # empty: the default model
RETENTION_DAYS = variable("WHYSHELF_RETENTION_DAYS", environment.days, 90, "a whole number from 1 to 36500")
EXPLAINER = variable("WHYSHELF_EXPLAINER", environment.explainer, "listen", "listen or qlisten")

os.umask(0o077)  # SQLite creates its files with whatever the process allows
try:
    DATA_DIR.mkdir(parents=True, exist_ok=True)
    SECRET_KEY = os.environ.get("WHYSHELF_SECRET_KEY") or secret_key(DATA_DIR)
except OSError as _error:
    raise SystemExit(f"WHYSHELF_DATA_DIR must be a folder that Whyshelf can write to: {_error}") from None

# Django

INSTALLED_APPS = [
    "reader",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "axes",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "reader.web.middleware.PageMiddleware",
    "reader.web.signin.SignInMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "reader.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False

# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
_PACKAGE = Path(__file__).parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent
TEMPLATES = [
    {  # Whyshelf's pages: Jinja draws a shelf several times faster than Django's engine
        "BACKEND": "django.template.backends.jinja2.Jinja2",
        "DIRS": [_ASSETS / "templates"],
        "OPTIONS": {
            "environment": "reader.web.jinja.environment",
            "trim_blocks": True,
            "lstrip_blocks": True,
        },
    },
    {  # the admin
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    },
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # so there is no collectstatic step

# Storage

DATABASES: dict[str, Any] = {
    "default": _DATABASE
    or {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "whyshelf.sqlite3", "CONN_MAX_AGE": None}
}
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A transaction that starts as a read and then writes fails at once when another holds the lock.
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL",
    }
else:
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)
_REDIS_TIMEOUTS = {"socket_connect_timeout": 0.5, "socket_timeout": 2}
CACHES = {
    "default": {
        "BACKEND": "reader.runtime.redis.OptionalRedisCache",
        "LOCATION": REDIS_URL,
        "OPTIONS": _REDIS_TIMEOUTS,
    }
    if REDIS_URL
    else {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 50}}
}

# Celery

CELERY_BROKER_URL = REDIS_URL or "memory://localhost/"
CELERY_BROKER_TRANSPORT_OPTIONS = (
    _REDIS_TIMEOUTS | {"max_retries": 0} if REDIS_URL else {"polling_interval": 0.05}
)
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_PUBLISH_RETRY = False
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_POOL = "threads"  # tasks mostly wait, and start processes of their own to parse
CELERY_WORKER_CONCURRENCY = 12  # the scheduled tasks can hold ten (see runtime.worker); the rest explain
CELERY_WORKER_PREFETCH_MULTIPLIER = 1 if REDIS_URL else 0
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True  # affects none; unset, it warns
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_BEAT_SCHEDULER = "reader.runtime.worker:Scheduler"
_EVERY_SECONDS = {
    "shelf.rank_outdated": 5,
    "shelf.retrain_points": 3600,
    "listwise.train_explainers": 3600,
    "feeds.refresh_due": 15,
    "feeds.fetch_full_texts": 30,
    "feeds.purge_old": 3600,
    "similarity.embed_pending": 5,
    "sessions.clear_expired": 6 * 3600,
}
CELERY_IMPORTS = ["reader.tasks", "reader.web.views.shelf"]  # which draws pages ahead
CELERY_BEAT_SCHEDULE = {
    task: {"task": f"reader.tasks.{task}", "schedule": seconds} for task, seconds in _EVERY_SECONDS.items()
}

# Security

AUTH_USER_MODEL = "reader.User"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
    "reader.web.sessions.SignedIn",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
] + [{"NAME": "reader.sync.clients.RevokeOnPasswordChange"}]
LOGIN_URL, LOGIN_REDIRECT_URL, LOGOUT_REDIRECT_URL = "/login/", "/", "/login/"
CSRF_FAILURE_VIEW = "reader.web.views.account.out_of_date"
SESSION_ENGINE = "reader.web.sessions"
SESSION_COOKIE_AGE = 90 * 86400
AXES_FAILURE_LIMIT = 10
AXES_LOCKOUT_PARAMETERS = "reader.web.signin.counted_by"
AXES_COOLOFF_TIME = 0.25  # hours; without one, a lockout is for ever
AXES_LOCKOUT_TEMPLATE = "locked_out.html"
AXES_DISABLE_ACCESS_LOG = True
AXES_VERBOSE = False

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if BASE_URL:
    _public = urlsplit(BASE_URL)
    ALLOWED_HOSTS.append(_public.hostname or "")
    CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"]
if BASE_URL.startswith("https://"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_HSTS_SECONDS = 365 * 86400
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'none'"],
        **{f"{kind}-src": ["'self'"] for kind in ("script", "style", "connect", "manifest")},
        "img-src": ["'self'", "data:"],
        "frame-src": ["'self'"],  # only reader.web.views.players.video lets itself be framed
        "media-src": ["http:", "https:"],  # players load nothing until they are pressed
        "form-action": ["'self'"],
        "base-uri": ["'none'"],
        "frame-ancestors": ["'none'"],
    }
}
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000  # sync clients send a thousand ids at a time, or more

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"reader.tasks": {"level": "INFO"}, "waitress.queue": {"level": "ERROR"}},
}
