from django.db import models

from reader.models.users import User


class KeptSearch(models.Model):
    """A query that a reader has in their sidebar."""

    user = models.ForeignKey(User, models.CASCADE, related_name="searches", db_index=False)
    query = models.TextField()  # as it stands in a `query:` key

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "query"], name="one_search_a_query")]

    def __str__(self) -> str:
        return self.query
