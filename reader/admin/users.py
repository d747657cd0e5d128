"""Accounts. No change here may leave the installation without a superuser who can sign in."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.forms import AdminPasswordChangeForm, UserChangeForm
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse

from reader.errors import Refusal
from reader.models import User
from reader.sync import clients

ACCESS = ("is_active", "is_staff", "is_superuser")
NOBODY_LEFT = "That would leave no superuser who can sign in. Make another one first."


@transaction.atomic
def _are_last_superusers(users: Iterable[User]) -> bool:
    """The rows stay locked until the request's transaction ends, so two admins cannot remove each other."""
    superusers = User.objects.filter(**dict.fromkeys(ACCESS, True)).order_by("pk").select_for_update()
    able = {each for each in superusers if each.has_usable_password()}
    return bool(able) and able <= set(users)


def _transaction_for(request: HttpRequest) -> AbstractContextManager[Any]:
    """Django gives one to the change and delete pages, but not to bulk actions or the password page."""
    return transaction.atomic() if request.method == "POST" else nullcontext()


class ReaderForm(UserChangeForm):
    def clean(self) -> None:
        super().clean()
        if not all(self.cleaned_data.get(name) for name in ACCESS) and _are_last_superusers([self.instance]):
            raise ValidationError(NOBODY_LEFT)


class ResetForm(AdminPasswordChangeForm):
    user: User
    usable_password_help_text = "Disabling the password also revokes all of the account’s app passwords."

    def clean(self) -> None:
        super().clean()
        if not self.cleaned_data["set_usable_password"] and _are_last_superusers([self.user]):
            self.add_error("usable_password", NOBODY_LEFT)  # the page shows only the errors of fields

    def save(self, commit: bool = True) -> Any:
        clients.revoke_all(self.user)  # Django does not count disabling a password as changing it
        return super().save(commit)


@admin.register(User)
class ReaderAdmin(UserAdmin):
    form = ReaderForm
    change_password_form = ResetForm

    def get_deleted_objects(self, users: Any, request: HttpRequest) -> Any:
        """A reader's own rows go with them, though the admin cannot delete those one by one."""
        if _are_last_superusers(users):
            raise Refusal(NOBODY_LEFT)
        return [str(user) for user in users], {"readers, with all that they saved": len(users)}, set(), []

    def changelist_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        with _transaction_for(request):
            return super().changelist_view(request, *args, **kwargs)

    def user_change_password(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        with _transaction_for(request):
            return super().user_change_password(request, *args, **kwargs)
