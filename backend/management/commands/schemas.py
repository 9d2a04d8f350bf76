from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandParser

from api.graphql.schema import schema
from api.rest.openapi import openapi_json
from backend.reference.pages import regenerate


class Command(BaseCommand):
    help = "Writes openapi.json and schema.graphql into a folder, and updates the tables of any reference pages there."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, metavar="FOLDER", help="an existing folder, such as `docs`")

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        (folder / "openapi.json").write_bytes(openapi_json())
        (folder / "schema.graphql").write_text(f"{schema}\n", encoding="utf-8")
        for page in folder.glob("reference/*.md"):
            page.write_text(regenerate(page.read_text(encoding="utf-8")), encoding="utf-8")
