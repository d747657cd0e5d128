"""Three feeds that are the same whenever they are fetched."""

from datetime import timedelta

from django.utils import timezone

from reader.kinds import READ
from reader.models import Article

HOSTS = "north", "south", "west"
SUBJECTS = ["telescope", "harbour", "election", "orchard", "telescope", "glacier"]
NOW = timezone.now().replace(microsecond=0)


def reports(host):
    return [
        {
            "title": f"The {subject} and the {host} café, part {number}",
            "link": f"https://{host}.example/{number}",
            "guid": f"{host}-{number}",
            "pubDate": NOW - timedelta(hours=number),
            "description": f"<p>A {subject}\u2028story &amp; <a href='/more'>more</a></p>",
        }
        for number, subject in enumerate(SUBJECTS)
    ]


def marked(user, *kinds):
    return set(user.events.filter(kind__in=kinds, withdrawn=None).values_list("article__title", flat=True))


def unread(user):
    read = user.events.filter(kind__in=READ, withdrawn=None).values("article")
    return set(Article.objects.followed_by(user).exclude(pk__in=read).values_list("title", flat=True))
