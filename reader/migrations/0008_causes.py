from typing import Any

from django.db import migrations, models


def drop_what_was_explained(apps: Any, editor: Any) -> None:
    """Reasons had a column for each term, and now have one for each cause. All of these are made again."""
    for name in "Card", "Points", "Estimator":
        apps.get_model("reader", name).objects.all().delete()
    apps.get_model("reader", "Shelf").objects.update(version=models.F("version") + 1)


class Migration(migrations.Migration):
    dependencies = [("reader", "0007_kinship")]
    operations = [
        migrations.AddField(model_name="shelf", name="expires_at", field=models.DateTimeField(null=True)),
        migrations.RunPython(drop_what_was_explained),
    ]
