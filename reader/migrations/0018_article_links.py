from django.db import migrations, models

import reader.models.articles


class Migration(migrations.Migration):
    dependencies = [
        ("reader", "0017_title_search"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="article",
            index=models.Index(reader.models.articles.Start("link"), name="article_links"),
        ),
    ]
