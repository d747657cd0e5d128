import signal
import sys
import threading
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import CommandParser
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from reader.errors import Refusal
from reader.management import base
from reader.models import User
from reader.runtime import interrupt
from reader.runtime.memory import share_one_heap
from reader.runtime.server import create_server
from reader.similarity.model import why_off
from reader.similarity.pending import resume_reading
from reader.sync.greader.calls import is_app
from reader.web.request import LARGEST_UPLOAD
from reader.web.views.account import welcome_path

THREADS = 8  # for pages and sync calls; images have their own
# A page gives up the interpreter's lock for each row that it reads, and then waits this long for a busy task
# to hand it back. Python's default is ten times as long.
SWITCH_SECONDS = 0.0005


class Command(base.Command):
    help = "Migrate, then serve. Without REDIS_URL, also run the Celery worker and beat."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument(
            "--demo", action="store_true", help="serve sample articles from a separate folder"
        )

    def handle(self, *args: Any, host: str, port: int, demo: bool, **options: Any) -> None:
        if demo != settings.DEMO:
            raise Refusal("Write --demo in full, and leave WHYSHELF_DEMO unset.")
        share_one_heap()
        sys.setswitchinterval(SWITCH_SECONDS)
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0)
        if demo:
            from reader.demo.fill import prepare_demo

            prepare_demo()
        server = _listen(host, port)
        address = settings.BASE_URL or f"http://{f'[{host}]' if ':' in host else host}:{port}"
        self.note(f"Whyshelf is at {address}/ and keeps its data in {settings.DATA_DIR}")
        if demo or not User.objects.exists():
            self.note(f"{'Open the demo' if demo else 'Create your account'} at {address}{welcome_path()}")
        if off := why_off():
            self.note(off)
        if not settings.REDIS_URL:
            from reader.runtime.worker import start_worker_and_beat

            resume_reading()
            threading.Thread(target=start_worker_and_beat, daemon=True).start()
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        server.run()  # until interrupted; it lets the requests in hand finish
        interrupt.exit_now()


def _listen(host: str, port: int) -> Any:
    from reader.wsgi import application

    options: dict[str, Any] = {
        "threads": THREADS,
        "max_request_body_size": LARGEST_UPLOAD,
        "ident": "Whyshelf",
    }
    if settings.BASE_URL:  # behind one proxy, which says whom it speaks for
        options |= {
            "url_scheme": settings.BASE_URL.partition(":")[0],
            "trusted_proxy": "*",
            "trusted_proxy_headers": "x-forwarded-for",
        }
    elif host not in settings.ALLOWED_HOSTS:  # open to a network, under names that cannot be known here
        settings.ALLOWED_HOSTS = ["*"]
    try:
        if not 0 < port < 65536:
            raise ValueError("ports run from 1 to 65535")
        return create_server(
            application, host=host, port=port, is_app=is_app, asyncore_use_poll=True, **options
        )
    except (OSError, ValueError) as error:
        raise Refusal(f"Cannot listen on {host}, port {port}: {error}") from error
