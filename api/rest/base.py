"""What every REST view shares: who is calling, JSON in and out, and errors as problem documents."""

from collections.abc import Mapping
from typing import Any

import orjson
from django.core.exceptions import ObjectDoesNotExist
from django.http import Http404
from rest_framework import exceptions, negotiation, parsers, renderers, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from aggregator.core.errors import Invalid
from aggregator.core.parameters import joined
from aggregator.listings.public_fields import to_json
from aggregator.site.credentials import Caller, identify
from api.freshness import Lifetime, kept, origin_of
from api.problems import problem


class JsonRenderer(renderers.JSONRenderer):
    def render(self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None) -> bytes:
        return b"" if data is None else to_json(data)


class JsonParser(parsers.JSONParser):
    def parse(self, stream: Any, media_type: str | None = None, parser_context: Any = None) -> Any:
        try:
            return orjson.loads(stream.read())
        except orjson.JSONDecodeError as error:
            raise Invalid("body", f"this is not JSON: {error}") from None


class OnlyJson(negotiation.DefaultContentNegotiation):
    """Each address has one form, whatever Accept says, so a cached page suits every caller."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


class View(APIView):
    renderer_classes = [JsonRenderer]
    parser_classes = [JsonParser]
    content_negotiation_class = OnlyJson

    caller: Caller
    origin: str
    given: Mapping[str, str]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.caller = identify(request.headers.get("Authorization", ""))
        self.origin, self.given = origin_of(request), joined(request.query_params.lists())

    def body(self, shape: type[serializers.Serializer[Any]], partial: bool = False) -> dict[str, Any]:
        checked = shape(data=self.request.data, partial=partial)
        if not checked.is_valid():
            name, reasons = next(iter(checked.errors.items()))
            while not isinstance(reasons, str):
                reasons = next(iter(reasons.values() if isinstance(reasons, dict) else reasons))
            raise Invalid("body" if name == "non_field_errors" else name, reasons)
        return checked.validated_data

    def answer(self, data: Any, keep: Lifetime) -> Response:
        return kept(Response(data), keep)

    def handle_exception(self, exc: Exception) -> Any:
        if isinstance(exc, Http404 | ObjectDoesNotExist):
            return problem(404, "There is nothing at this address.")
        if isinstance(exc, exceptions.APIException):
            return problem(exc.status_code, str(exc.detail))
        raise exc
