"""Which readers are worth ranking for before they ask. Anyone else's shelf is ranked when they return."""

from datetime import timedelta

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from reader.models import Event, User
from reader.models.clients import ClientPassword
from reader.models.visits import Visit

ABSENT_AFTER = timedelta(days=2)


def present() -> QuerySet[User]:
    """Told from what is recorded anyway, so that pages need write nothing."""
    since, theirs = timezone.now() - ABSENT_AFTER, Q(user=OuterRef("pk"))
    last_event = Event.ever.filter(theirs).order_by("-version").values("at")[:1]  # by an index
    return User.objects.alias(acted=Subquery(last_event)).filter(
        Q(shelf__urgent_version__gt=F("shelf__explained_version"))  # they have just changed something
        | Q(date_joined__gt=since)
        | Q(last_login__gt=since)
        | Exists(Visit.objects.filter(theirs, last__gt=since))
        | Exists(ClientPassword.objects.filter(theirs, last_used__gt=since))
        | Q(acted__gt=since),
        is_active=True,
    )
