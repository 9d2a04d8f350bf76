"""Authenticates callers and defines permissions. The settings keep a view that names none for staff alone."""

from typing import Any

from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from aggregator.core.errors import Unidentified
from aggregator.models import Reader, StaffToken
from aggregator.people.members import owning
from aggregator.store import credentials
from api.membership.access import as_staff_or_owner


class BearerAuthentication(BaseAuthentication):
    """Sets `request.auth` to the `Reader` or the `StaffToken`. Neither is a Django user."""

    def authenticate(self, request: Request) -> Any:
        try:
            caller = credentials.identify(request.headers.get("Authorization", ""))
        except Unidentified as error:
            raise AuthenticationFailed(str(error), error.code) from None
        return (None, caller) if caller else None

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class IsStaff(BasePermission):
    message = credentials.NEEDS_STAFF

    def has_permission(self, request: Request, view: Any) -> bool:
        return isinstance(request.auth, StaffToken)


class IsStaffOrReadOnly(IsStaff):
    def has_permission(self, request: Request, view: Any) -> bool:
        return request.method in SAFE_METHODS or super().has_permission(request, view)


class IsStaffOrOwnerOrReadOnly(BasePermission):
    """Lets staff write, and the proved owner of the blog that the view is `acting_on`."""

    message = owning.NEEDS_OWNER

    def has_permission(self, request: Request, view: Any) -> bool:
        if request.method in SAFE_METHODS:
            return True
        if request.auth is None:  # The schema asks this about a stranger, with no address to act on.
            return False
        as_staff_or_owner(view.caller, view.acting_on())  # This raises a refusal for anyone else.
        return True


class IsReader(BasePermission):
    message = credentials.NEEDS_READER

    def has_permission(self, request: Request, view: Any) -> bool:
        return isinstance(request.auth, Reader)


class IsReaderOrStaff(BasePermission):
    message = credentials.NEEDS_EITHER

    def has_permission(self, request: Request, view: Any) -> bool:
        return isinstance(request.auth, Reader | StaffToken)
