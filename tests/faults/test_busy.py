"""Reading goes on while another process holds the write lock."""

import threading
from contextlib import contextmanager

from django.db import connection, transaction
from django.db.models import F

from reader.models import Shelf, User
from reader.models.writing import turn
from reader.ranking.teaching import teach
from reader.sync import clients
from tests.reading import article, shelf


@contextmanager
def locked():
    held, over = threading.Event(), threading.Event()

    def hold():
        with transaction.atomic():
            Shelf.objects.update(version=F("version"))
            User.objects.update(learning=True)
            held.set()
            assert over.wait(25), "something waited for the lock"
        connection.close()

    (thread := threading.Thread(target=hold)).start()
    held.wait()
    try:
        yield
        assert thread.is_alive()
    finally:
        over.set()
        thread.join()


def test_no_page_command_or_sync_listing_waits_for_a_writer(transactional_db, user, signed_in, feeds):
    headers = {"Authorization": f"GoogleLogin auth={clients.create(user, 'phone')}"}
    teach(user, "kw:violin", "more")
    pk = article("The violin of alder2")
    pages = [
        "/",
        "/?folder=Sea",
        "/latest/",
        "/search/?q=violin",
        "/feeds/",
        "/profile/",
        "/insight/",
        "/health/",
    ]
    pages += [
        f"/articles/{pk}/",
        f"/articles/{pk}/why/",
        "/reader/api/0/stream/items/ids",
        "/reader/api/0/unread-count",
    ]
    with locked():
        assert {signed_in.get(page, headers=headers).status_code for page in pages} == {200}
        assert next(iter(shelf(user))) == pk and shelf(user)[pk].why["listwise"]


def test_a_long_job_lets_another_writer_in(transactional_db, user):
    def write():
        User.objects.update(first_name="Ada")
        connection.close()

    thread = threading.Thread(target=write)
    for number in range(40):
        with turn():
            if User.objects.get().first_name:
                break
            if not number:
                thread.start()
            threading.Event().wait(0.1)
    thread.join()
    assert number < 10
