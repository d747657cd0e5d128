from hashlib import md5
from urllib.parse import urlencode

import pytest
from django.test import Client

from reader.models.clients import ClientPassword
from reader.sync import clients


class Api:
    """A client that has logged in. With a password of 0.1, its item ids are the articles' own."""

    def __init__(self, user, *, old=True, root="", agent=""):
        self.password, self.root = clients.create(user, "phone"), root
        if old:
            made = user.client_passwords.latest("pk")
            ClientPassword(pk=made.pk, user=user, name=made.name, digest=made.digest).save()
        login = Client().post(
            f"{root}/accounts/ClientLogin", {"Email": user.username, "Passwd": self.password}
        )
        token = dict(line.split("=") for line in login.text.splitlines())["Auth"]
        self.http = Client(
            enforce_csrf_checks=True,
            headers={"Authorization": f"GoogleLogin auth={token}", "User-Agent": agent},
        )

    def get(self, call, **query):
        return self.http.get(f"{self.root}/reader/api/0/{call}", query)

    def post(self, call, **form):
        return self.http.post(
            f"{self.root}/reader/api/0/{call}", urlencode(form, True), "application/x-www-form-urlencoded"
        )

    def ids(self, stream="user/-/state/com.google/reading-list", **query):
        found, query = [], {"n": 1000, "output": "json", "s": stream} | query
        while True:
            page = self.get("stream/items/ids", **query).json()
            found += [int(ref["id"]) for ref in page["itemRefs"]]
            if "continuation" not in page:
                return found
            query["c"] = page["continuation"]


class Fever:
    def __init__(self, user):
        self.password = clients.create(user, "tablet")
        self.key = md5(f"{user.username}:{self.password}".encode()).hexdigest()

    def send(self, query, **form):
        return Client(enforce_csrf_checks=True).post(f"/fever/?api&{query}", {"api_key": self.key} | form)

    def __call__(self, query="", **form):
        response = self.send(query, **form)
        assert response.status_code == 200 and response.json()["auth"] == 1
        return response.json()

    def ids(self, name):
        return [int(each) for each in self(name)[name].split(",") if each]

    def items(self):
        """Everything, as Read You pages through it."""
        found = []
        while page := self(f"items&since_id={found[-1]['id'] if found else ''}")["items"]:
            found += page
        return found


@pytest.fixture
def fever(user):
    return Fever(user)


@pytest.fixture
def connect():
    return Api


@pytest.fixture
def api(user):
    return Api(user)
