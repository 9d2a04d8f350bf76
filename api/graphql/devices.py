"""Defines the queries and mutations for readers themselves, and for the devices and apps by which they sign in."""

from typing import Any

import strawberry

from aggregator import models
from aggregator.people.readers import app_passwords, devices
from aggregator.store.credentials import as_reader
from api import limits
from api.graphql.context import Info
from api.graphql.cost import FREE, costs
from api.graphql.deriving import type_of


@strawberry.type
class DeviceQueries:
    @strawberry.field(
        name="devices",
        graphql_type=type_of(list[devices.ReaderDevice]),
        metadata=costs(rows=devices.MAX_DEVICES_PER_READER),
    )
    def own_devices(self, info: Info) -> Any:
        return devices.devices_of(as_reader(info.context.caller))

    @strawberry.field(
        graphql_type=type_of(app_passwords.AppSignIn | None),
        description="When the app password was made and last used",
        metadata=costs(rows=1),
    )
    def app_password(self, info: Info) -> Any:
        return app_passwords.current(as_reader(info.context.caller), info.context.origin)


@strawberry.type
class DeviceMutations:
    @strawberry.mutation(
        description="Returns a token: a new reader's, or with a code, a further device's. A reader that asks is merged",
        metadata=FREE,
    )
    def create_reader(self, info: Info, code: str | None = None, device_name: str | None = None) -> str:
        if code is not None:
            limits.spend(limits.CODES, info.context.request)
            authorization = info.context.request.headers.get("Authorization", "")
            return devices.join(code, device_name or "", info.context.caller, authorization)
        limits.spend(limits.NEW_READERS, info.context.request)
        return devices.start_reader(device_name or "")

    @strawberry.mutation(
        graphql_type=type_of(devices.DeviceCode), description="By which another device joins", metadata=FREE
    )
    def create_device_code(self, info: Info) -> Any:
        return devices.new_code(as_reader(info.context.caller))

    @strawberry.mutation(
        description="Ends every token of this reader but this one, and its app password", metadata=FREE
    )
    def delete_other_devices(self, info: Info) -> bool:
        devices.sign_out_other_devices(as_reader(info.context.caller))
        return True

    @strawberry.mutation(description="Ends one device's token", metadata=FREE)
    def delete_device(self, info: Info, id: int) -> bool:
        devices.sign_out(as_reader(info.context.caller), id)
        return True

    @strawberry.mutation(
        graphql_type=type_of(app_passwords.NewAppPassword),
        description="A password for feed reader apps, in place of any earlier one",
        metadata=FREE,
    )
    def create_app_password(self, info: Info) -> Any:
        return app_passwords.issue(as_reader(info.context.caller), info.context.origin)

    @strawberry.mutation(metadata=FREE)
    def delete_app_password(self, info: Info) -> bool:
        app_passwords.end(as_reader(info.context.caller))
        return True

    @strawberry.mutation(description="Deletes this reader, with all that it keeps", metadata=FREE)
    def delete_reader(self, info: Info) -> bool:
        models.Reader.objects.filter(pk=as_reader(info.context.caller).pk).delete()
        return True
