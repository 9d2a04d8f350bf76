"""Manages who may log in. A user exists only to use the admin, so a new one is staff, and by default a moderator."""

from typing import Any

from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User
from django.http import HttpRequest


class UserAdmin(auth_admin.UserAdmin):
    add_fieldsets = ((None, {"fields": ("username", "password1", "password2", "groups")}),)

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"groups": list(Group.objects.filter(name="Moderator"))}

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        if not change:
            obj.is_staff = True
        super().save_model(request, obj, form, change)
