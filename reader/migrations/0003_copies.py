import django.db.models.deletion
import django.db.models.manager
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reader", "0002_search"),
    ]

    operations = [
        migrations.AlterField(model_name="event", name="kind", field=models.CharField(max_length=30)),
        migrations.AddField(model_name="event", name="version", field=models.BigIntegerField(default=0)),
        migrations.RemoveIndex(model_name="event", name="event_arrivals"),
        migrations.AddIndex(
            model_name="event", index=models.Index(fields=["user", "version"], name="event_changes")
        ),
        migrations.CreateModel(
            name="Copy",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("minutes", models.IntegerField(default=0)),
                ("versions", models.JSONField(blank=True, default=list)),
                ("later", models.JSONField(blank=True, null=True)),
                ("last_event", models.BigIntegerField(default=-1)),
                ("fetched", models.JSONField(blank=True, default=list)),
                ("title", models.TextField()),
                ("summary", models.TextField(blank=True)),
                ("image", models.TextField(blank=True)),
                ("text", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="StoryMember",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("story", models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="TextRequest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("by_hand", models.BooleanField(default=False)),
                ("leased_until", models.DateTimeField(blank=True, null=True)),
                ("error", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="ProfileWeights",
            fields=[],
            options={
                "verbose_name": "profile weights",
                "verbose_name_plural": "profile weights",
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("reader.shelf",),
        ),
        migrations.AlterModelManagers(
            name="event",
            managers=[
                ("ever", django.db.models.manager.Manager()),
            ],
        ),
        migrations.AddField(
            model_name="article",
            name="owner",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="article",
            name="stands_for",
            field=models.BigIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="article",
            name="unlisted_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="event",
            name="withdrawn",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="subscription",
            name="cut_off",
            field=models.BigIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="subscription",
            name="grouped",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(fields=["feed", "id"], name="article_arrivals"),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(
                condition=models.Q(("owner__isnull", False)),
                fields=["owner", "stands_for"],
                name="article_uploads",
            ),
        ),
        migrations.AddField(
            model_name="copy",
            name="article",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="copies", to="reader.article"
            ),
        ),
        migrations.AddField(
            model_name="copy",
            name="user",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="copies",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="storymember",
            name="article",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="reader.article"
            ),
        ),
        migrations.AddField(
            model_name="storymember",
            name="user",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="textrequest",
            name="article",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="reader.article"
            ),
        ),
        migrations.AddField(
            model_name="textrequest",
            name="user",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddConstraint(
            model_name="copy",
            constraint=models.UniqueConstraint(fields=("user", "article"), name="one_copy_an_article"),
        ),
        migrations.AddIndex(
            model_name="storymember",
            index=models.Index(fields=["user", "story"], name="story_members"),
        ),
        migrations.AddConstraint(
            model_name="storymember",
            constraint=models.UniqueConstraint(fields=("user", "article"), name="one_story_an_article"),
        ),
        migrations.AddConstraint(
            model_name="textrequest",
            constraint=models.UniqueConstraint(fields=("user", "article"), name="one_request_an_article"),
        ),
    ]
