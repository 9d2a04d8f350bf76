"""Derives serializers from the domain's own declarations. They only describe responses, which the domain builds."""

from collections.abc import Sequence
from dataclasses import make_dataclass
from functools import cache
from typing import Any

from django.db.models import Model
from drf_spectacular.utils import inline_serializer
from rest_framework import serializers
from rest_framework_dataclasses.serializers import DataclassSerializer

from aggregator.core.parameters import Parameters, ValueKind
from aggregator.feeds.attachments import Bytes
from aggregator.queries.listings.public_fields import PublicField
from api.validating import Serializer


# A response holds every field, whether or not its dataclass has a default for it.
class AllRequired(DataclassSerializer):
    serializer_field_mapping = {**DataclassSerializer.serializer_field_mapping, Bytes: serializers.IntegerField}

    @property
    def serializer_dataclass_field(self) -> type["AllRequired"]:
        return AllRequired

    def get_fields(self) -> dict[str, Any]:
        fields = super().get_fields()
        for field in fields.values():
            field.required = True
        return fields


@cache
def serializer_for(kind: type) -> type[Serializer]:
    """Returns a serializer class that describes one of the domain's dataclasses, and has the same name."""
    meta = type("Meta", (), {"dataclass": kind})
    return type(kind.__name__, (AllRequired,), {"Meta": meta})


@cache
def page_of(item: type[Serializer]) -> Serializer:
    links = {name: serializers.CharField(allow_null=True) for name in ("next", "previous")}
    return inline_serializer(f"{item.__name__}Page", {**links, "results": item(many=True)})


def fields_of_model(model: type[Model], public_fields: Sequence[PublicField]) -> dict[str, Any]:
    """Returns a serializer field for each public field. One that states no type takes that of the model's column."""
    columns = [field.name for field in public_fields if not field.type]
    meta = type("Meta", (), {"model": model, "fields": columns, "read_only_fields": columns})
    column_serializer = type("Columns", (serializers.ModelSerializer,), {"Meta": meta})

    stated_types = [(field.name, field.type) for field in public_fields if field.type]
    stated_serializer = serializer_for(make_dataclass("Stated", stated_types))

    described = column_serializer().get_fields() | stated_serializer().get_fields()
    for field in public_fields:
        described[field.name].help_text = field.description
    return {field.name: described[field.name] for field in public_fields}


def fields_of_parameters(declaration: type[Parameters]) -> dict[str, Any]:
    """Returns serializer fields that describe the declared parameters as the keys of a JSON object."""
    fields: dict[str, Any] = {}
    for name, parameter in declaration.declared().items():
        options: dict[str, Any] = {"required": False, "help_text": parameter.description}
        if parameter.many:
            fields[name] = serializers.ListField(child=_field_for(parameter.kind), **options)
        else:
            fields[name] = _field_for(parameter.kind, **options)
    return fields


def _field_for(kind: ValueKind, **options: Any) -> Any:
    if kind.choices:
        return serializers.ChoiceField(kind.choices, **options)
    if kind.type is int:
        return serializers.IntegerField(**options)
    if kind.type is bool:
        return serializers.BooleanField(**options)
    return serializers.CharField(**options)
