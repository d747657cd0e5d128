from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.http import HttpRequest

from reader.models import User


@admin.register(User)
class ReaderAdmin(UserAdmin):
    def get_deleted_objects(self, users: Any, request: HttpRequest) -> Any:
        """A reader's own rows go with them, though the admin cannot delete those one by one."""
        return [str(user) for user in users], {"readers, with all that they saved": len(users)}, set(), []
