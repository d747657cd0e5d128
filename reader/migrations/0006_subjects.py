from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reader", "0005_copy_search"),
    ]

    operations = [
        migrations.AddField(
            model_name="article",
            name="subject",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="embedding",
            name="subjects_version",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="encoder",
            name="subjects_version",
            field=models.BigIntegerField(default=0),
        ),
    ]
