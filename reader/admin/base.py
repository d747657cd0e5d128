from typing import Any

from django.contrib import admin
from django.http import HttpRequest


class Viewer(admin.ModelAdmin):
    """Read-only: an edit here would bypass the versions that keep shelves and caches true."""

    show_full_result_count = False
    list_per_page = 40

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
