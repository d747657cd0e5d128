from typing import Any

from django.db import models


class Epoch(models.Func):
    """A time as whole seconds: arrays want numbers, and building 100,000 datetimes takes half a second."""

    template = "FLOOR(EXTRACT(EPOCH FROM %(expressions)s))::bigint"
    output_field = models.Field()  # no converter to run on each row

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return self.as_sql(
            compiler, connection, template="CAST(strftime('%%%%s', %(expressions)s) AS INTEGER)"
        )
