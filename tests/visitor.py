"""A reader at a real server, without a browser."""

import re

import requests

from rig.installation import PASSWORD, eventually


class Visitor(requests.Session):
    def __init__(self, server, name="ada"):
        super().__init__()
        self.trust_env, self.base = False, server.base
        if name:
            self.get("/login/")
            assert self.press("/login/", username=name, password=PASSWORD).status_code == 302

    def request(self, method, url, **options):
        return super().request(method, self.base + url, timeout=60, **options)

    def press(self, path, **form):
        """A button, as htmx sends it."""
        headers = {"X-CSRFToken": self.cookies["csrftoken"], "HX-Request": "true"}
        return self.post(path, form, headers=headers, allow_redirects=False)

    def save(self, article):
        return self.press("/mark/", mark=f"{article} saved on")

    def less(self, key, click=""):
        return self.press("/teach/", key=key, action="less", press=click, shown="")

    def page(self, path="/"):
        response = self.get(path)
        assert response.status_code == 200, f"{path} answered {response.status_code}"
        return response.text

    def cards(self, path="/"):
        return [int(pk) for pk in re.findall(r'id="card-(\d+)"', self.page(path))]

    def await_reasons(self):
        """Until the worker has stored the shelf as it is now."""
        eventually(lambda: "data-stored" in self.page())
