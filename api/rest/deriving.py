"""Serializers made from the domain's own declarations. They describe responses; the domain builds them."""

from collections.abc import Sequence
from dataclasses import make_dataclass
from functools import cache, partial
from typing import Any

from django.db.models import Model
from drf_spectacular.utils import inline_serializer
from rest_framework import serializers
from rest_framework_dataclasses.serializers import DataclassSerializer

from aggregator.core.parameters import Parameters
from aggregator.feeds.attachments import Bytes
from aggregator.queries.listings.public_fields import PublicField

Serializer = serializers.Serializer[Any]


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
def of(kind: type) -> type[Serializer]:
    """For one of the domain's dataclasses."""
    return type(kind.__name__, (AllRequired,), {"Meta": type("Meta", (), {"dataclass": kind})})


@cache
def page_of(item: type[Serializer]) -> Serializer:
    links = {name: serializers.CharField(allow_null=True) for name in ("next", "previous")}
    return inline_serializer(f"{item.__name__}Page", {**links, "results": item(many=True)})


def fields_of_model(model: type[Model], public: Sequence[PublicField]) -> dict[str, Any]:
    """The model gives the type of each field that states none."""
    columns = [field.name for field in public if not field.type]
    meta = type("Meta", (), {"model": model, "fields": columns, "read_only_fields": columns})
    from_model = type("Columns", (serializers.ModelSerializer,), {"Meta": meta})().get_fields()
    stated = of(make_dataclass("Stated", [(field.name, field.type) for field in public if field.type]))().get_fields()
    fields = {field.name: (stated if field.type else from_model)[field.name] for field in public}
    for field in public:
        fields[field.name].help_text = field.description
    return fields


def fields_of_parameters(declaration: type[Parameters]) -> dict[str, Any]:
    """For parameters that come as a JSON object."""
    fields: dict[str, Any] = {}
    for name, parameter in declaration.declared().items():
        kind = parameter.kind
        options: dict[str, Any] = {"required": False, "help_text": parameter.description}
        one: Any = {int: serializers.IntegerField, bool: serializers.BooleanField}.get(kind.type, serializers.CharField)
        if kind.choices:
            one = partial(serializers.ChoiceField, kind.choices)
        fields[name] = serializers.ListField(child=one(), **options) if parameter.many else one(**options)
    return fields
