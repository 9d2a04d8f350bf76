"""Authenticates callers and defines permissions. The settings keep a view that names none for staff alone."""

from typing import Any

from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from aggregator.core.error_codes import Code
from aggregator.core.errors import Unidentified
from aggregator.models import Reader, StaffToken
from aggregator.people.members import owning
from aggregator.store import credentials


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


class IsStaffOrOwnerOrReadOnly(IsStaffOrReadOnly):
    """Also lets a reader write, if the view's `allows_owner` accepts the blogs that the reader has proved theirs."""

    message = owning.NEEDS_OWNER
    code = Code.NOT_OWNER

    def has_permission(self, request: Request, view: Any) -> bool:
        if super().has_permission(request, view):
            return True
        return isinstance(request.auth, Reader) and view.allows_owner(owning.verified_ownerships(request.auth))


class IsReader(BasePermission):
    message = credentials.NEEDS_READER

    def has_permission(self, request: Request, view: Any) -> bool:
        return isinstance(request.auth, Reader)


class IsReaderOrStaff(BasePermission):
    message = credentials.NEEDS_EITHER

    def has_permission(self, request: Request, view: Any) -> bool:
        return isinstance(request.auth, Reader | StaffToken)
