from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandParser

from api.graphql.schema import schema
from api.rest.openapi import openapi_json


class Command(BaseCommand):
    help = "Writes openapi.json and schema.graphql into a folder."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path)

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        (folder / "openapi.json").write_bytes(openapi_json())
        (folder / "schema.graphql").write_text(f"{schema}\n", encoding="utf-8")
