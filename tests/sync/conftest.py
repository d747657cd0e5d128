from urllib.parse import urlencode

import pytest
from django.test import Client

from reader.sync import clients


class Api:
    """A client that has logged in."""

    def __init__(self, user):
        self.password = clients.create(user, "phone")
        login = Client().post("/accounts/ClientLogin", {"Email": user.username, "Passwd": self.password})
        token = dict(line.split("=") for line in login.text.splitlines())["Auth"]
        self.http = Client(enforce_csrf_checks=True, headers={"Authorization": f"GoogleLogin auth={token}"})

    def get(self, call, **query):
        return self.http.get(f"/reader/api/0/{call}", query)

    def post(self, call, **form):
        return self.http.post(
            f"/reader/api/0/{call}", urlencode(form, True), "application/x-www-form-urlencoded"
        )

    def ids(self, stream="user/-/state/com.google/reading-list", **query):
        found, query = [], {"n": 1000, "output": "json", "s": stream} | query
        while True:
            page = self.get("stream/items/ids", **query).json()
            found += [int(ref["id"]) for ref in page["itemRefs"]]
            if "continuation" not in page:
                return found
            query["c"] = page["continuation"]


@pytest.fixture
def connect():
    return Api


@pytest.fixture
def api(user):
    return Api(user)
