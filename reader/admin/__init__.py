from django.contrib import admin

from reader.admin import experiments, feeds, shelves, users  # noqa: F401

admin.site.site_header = admin.site.site_title = "Whyshelf admin"
