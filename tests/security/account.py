"""A reader who has one of everything, and requests that name all of it."""

from io import BytesIO
from urllib.parse import urlencode

from django.apps import apps
from django.core.signing import Signer
from django.test import Client
from django.utils import timezone

from reader.articles import events, tags
from reader.ingest.store import ingest
from reader.models import Article, Body, Feed, User
from reader.ranking import teaching
from reader.ranking.shelf import bring_up_to_date
from reader.subscriptions.following import subscribe
from reader.sync import atom, clients, picks
from reader.sync.greader import names
from reader.web.request import packed
from reader.web.views.images import proxied
from rig.installation import PASSWORD
from tests.security.routes import SYNC, filled
from tests.site import rss

DERIVED = {"shelf", "explainer", "card", "profileweights", "pick", "arrival", "pack", "points", "estimator"}
CSRF = "t" * 32


class Account:
    """`mark` is in all of the reader's text, and in nobody else's."""

    def __init__(self, name, mark, site, credentials=""):
        self.user, self.mark = User.objects.create_user(name, password=PASSWORD), mark
        self.url = f"{site.base}/{name}/rss".replace("//", f"//{credentials}")
        self.feed = subscribe(self.user, self.url, title=f"My {mark}", folder="News").feed
        self.image = proxied(self.user.pk, site.publish(f"/{name}.gif", mark.encode(), "image/gif"))
        items = [
            {"title": f"The {subject} of the {mark}", "link": f"/{mark}/{subject}", "author": mark}
            | {"category": mark, "description": f'<p>A {mark} {subject}. <img src="{mark}.gif">'}
            for subject in ("telescope", "harbour", "violin", "glacier")
        ]
        self.file = rss(*items, title=f"{mark} weekly")
        site.publish(f"/{name}/rss", self.file)
        ingest(self.feed, self.file)
        Feed.objects.filter(pk=self.feed.pk).update(next_fetch_at=timezone.now())
        self.articles = list(self.feed.articles.order_by("pk").values_list("pk", flat=True))
        for article, kind in zip(self.articles, ("saved", "read"), strict=False):
            events.record(self.user, article, kind)
        teaching.teach(self.user, f"source:{self.feed.pk}", "more")
        teaching.teach(self.user, f"phrase:{mark} nest", "mute")
        clients.create(self.user, f"{mark} tablet")
        self.token = clients.create(self.user, f"{mark} phone")
        self.ids = {"feeds": self.feed.pk, "hidden": self.user.mutes.get().pk}
        self.ids["settings"] = self.user.client_passwords.earliest("pk").pk
        tags.add(self.user, self.articles[:1], "News"), tags.add(self.user, self.articles[:1], f"{mark} tag")
        atom.create(self.user, "tag", f"{mark} tag")
        self.ids["atom"] = self.user.atom_feeds.get().pk
        bring_up_to_date(self.user)
        picks.renew(self.user)

    def rows(self, *, derived=True):
        """Whatever the database holds of this reader, in any table."""
        tables = [User.objects.filter(pk=self.user.pk), Feed.objects.filter(pk=self.feed.pk)]
        tables += [Article.objects.filter(feed=self.feed), Body.objects.filter(article__feed=self.feed)]
        for model in apps.get_app_config("reader").get_models():
            if hasattr(model, "user") and (derived or model._meta.model_name not in DERIVED):
                tables.append(model.objects.filter(user=self.user))
        visits = {"last_login": None, "last_used": None, "listed": None}
        return [[row | visits for row in table.order_by("pk").values()] for table in tables]

    def path(self, route):
        if route.startswith("/image/"):
            return self.image
        if route.startswith("/settings/atom/"):
            return filled(route, self.ids["atom"])
        if route in SYNC:
            return filled(route, f"feed/{self.feed.pk}")
        return filled(route, self.ids.get(route.split("/")[1], self.articles[2]))

    def forms(self):
        """Each serves every route. They differ where a field chooses what a route does."""
        saved, read, unread, other = self.articles
        feed, everything = self.feed.pk, packed(self.articles)
        undo = {
            "changes": [
                [f"source:{feed}", None, -1, self.user.adjustments.values_list("value", flat=True).first()]
            ]
        }
        shared = dict.fromkeys(("seen", "in"), everything) | {"article": unread, "rank": 1, "q": "telescope"}
        shared |= {"old": "News", "new": "Moved", "title": "Renamed", "name": "laptop", "words": "violin"}
        shared |= {"time_zone": "Asia/Tokyo", "factor": 2, "days": 1, "dest": names.LABEL + "Moved"}
        shared |= {"undo": Signer(salt=f"undo {self.user.pk}").sign_object(undo), "t": "Retitled"}
        shared |= {"i": [*self.articles, names.PICK + other], "version": self.user.shelf.version}
        shared |= {"tags": "Later", "list": "saved"}
        theirs = f"user/{self.user.pk}/"
        choices = [
            {"key": f"source:{feed}", "action": "less", "mark": f"{unread} saved on", "ids": everything}
            | {"with": other, "feed": feed, "s": f"feed/{feed}", "ac": "edit", "a": names.STARRED},
            {"key": f"similar:{saved}", "action": "more", "mark": f"{saved} saved off", "folder": "News"}
            | {"s": theirs + "label/News", "ac": "edit", "r": names.STARRED, "unread": 1},
            {"key": f"unlike:{read}", "action": "mute", "mark": f"{other} separated on", "after": other}
            | {"s": theirs + "state/com.google/starred", "a": names.READ, "c": other},
            {"key": f"pin:source:{feed}", "action": "reset", "mark": f"{read} read off", "feed": feed}
            | {"s": f"feed/{feed}", "ac": "unsubscribe"},
        ]
        return [shared | choice for choice in choices]


class Caller:
    """Sends requests as a reader's browser and sync client would, or as nobody's."""

    def __init__(self, account=None):
        self.account = account
        self.client = Client(enforce_csrf_checks=True, raise_request_exception=False)
        self.client.cookies["csrftoken"] = CSRF

    def send(self, method, path, form=(), **headers):
        if self.account:
            headers = {"Authorization": f"GoogleLogin auth={self.account.token}"} | headers
            if not getattr(self.client.cookies.get("sessionid"), "value", ""):
                self.client.force_login(self.account.user, "reader.web.sessions.SignedIn")
        headers, fields = {"X-CSRFToken": CSRF} | headers, urlencode(form, True)
        if method in ("GET", "HEAD"):
            return self.client.generic(method, path, QUERY_STRING=fields, headers=headers)
        kind = headers.pop("Content-Type", "application/x-www-form-urlencoded")
        return self.client.generic(method, path, fields, kind, headers=headers)

    def upload(self, path, data):
        self.send("GET", "/health/")
        return self.client.post(path, {"file": BytesIO(data), "csrfmiddlewaretoken": CSRF}, follow=True)
