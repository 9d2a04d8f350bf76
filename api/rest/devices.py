"""Serves readers, and the devices and apps by which they sign in."""

from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from aggregator.core.errors import Missing
from aggregator.people.readers import app_passwords, devices
from aggregator.queries.listings.public_fields import Json
from api import limits
from api.rest import serializers
from api.rest.access import IsReader
from api.rest.base import View, operation
from api.rest.deriving import page_of, serializer_for
from api.rest.paging import ShortPaging


class NewReaderView(View):
    permission_classes = [AllowAny]
    is_for_any_reader = True

    @operation(
        "addReader",
        "Get a token: a new reader's, or with a code, a further device's",
        {201: serializers.NewReader},
        body=serializers.Joining,
    )
    def post(self, request: Request, body: Json) -> Response:
        name = body.get("device_name", "")
        if "code" in body:
            limits.spend(limits.CODES, request)
            token = devices.join(body["code"], name, self.caller, request.headers.get("Authorization", ""))
            return Response({"token": token}, 201)
        limits.spend(limits.NEW_READERS, request)
        return Response({"token": devices.start_reader(name)}, 201)


class ReaderView(View):
    permission_classes = [IsReader]
    is_for_any_reader = True

    @operation("removeReader", "Delete this reader, with all that it keeps", {204: None})
    def delete(self, request: Request) -> Response:
        self.caller.delete()
        return Response(status=204)


class DeviceListView(View):
    permission_classes = [IsReader]
    is_for_any_reader = True

    @operation(
        "listDevices", "This reader's devices", {200: page_of(serializer_for(devices.ReaderDevice))}, query=ShortPaging
    )
    def get(self, request: Request, query: ShortPaging) -> Response:
        return Response(query.page_json(self.address, devices.devices_of(self.caller)))

    @operation(
        "addDeviceCode",
        "Get a code by which another device joins this reader",
        {201: serializer_for(devices.DeviceCode)},
    )
    def post(self, request: Request) -> Response:
        return Response(devices.new_code(self.caller), 201)

    @operation("removeOtherDevices", "End every token of this reader but this one, and its app password", {204: None})
    def delete(self, request: Request) -> Response:
        devices.sign_out_other_devices(self.caller)
        return Response(status=204)


class DeviceView(View):
    permission_classes = [IsReader]
    is_for_any_reader = True

    @operation("removeDevice", "End one device's token", {204: None})
    def delete(self, request: Request, id: int) -> Response:
        devices.sign_out(self.caller, id)
        return Response(status=204)


class AppPasswordView(View):
    permission_classes = [IsReader]
    is_for_any_reader = True

    @operation(
        "getAppPassword", "When the app password was made and last used", {200: serializer_for(app_passwords.AppSignIn)}
    )
    def get(self, request: Request) -> Response:
        sign_in = app_passwords.current(self.caller, self.origin)
        if sign_in is None:
            raise Missing("You have no app password.")
        return Response(sign_in)

    @operation(
        "addAppPassword",
        "Get a password for feed reader apps, in place of any earlier one",
        {201: serializer_for(app_passwords.NewAppPassword)},
    )
    def post(self, request: Request) -> Response:
        return Response(app_passwords.issue(self.caller, self.origin), 201)

    @operation("removeAppPassword", "End the app password", {204: None})
    def delete(self, request: Request) -> Response:
        app_passwords.end(self.caller)
        return Response(status=204)
