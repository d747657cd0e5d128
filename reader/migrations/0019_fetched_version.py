from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("reader", "0018_article_links")]
    operations = [migrations.AddField("shelf", "fetched_version", models.BigIntegerField(default=0))]
