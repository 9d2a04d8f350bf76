"""Finds and renders the static site's templates, and lists the other files that go with them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.conf import settings
from django.template import Context, Engine, TemplateDoesNotExist, TemplateSyntaxError
from django.utils import timezone

from aggregator.core.errors import Invalid
from aggregator.outputs.publishing import wording

BUILT_IN_TEMPLATES = Path(__file__).parent / "templates"


class Theme:
    """Lays a folder over the built-in templates, so that a file in it replaces the built-in file of the same name."""

    def __init__(self, folder: Path | None = None) -> None:
        if folder and not folder.is_dir():
            raise Invalid(str(folder), "There is no such folder of templates.")
        self.folders = [folder, BUILT_IN_TEMPLATES] if folder else [BUILT_IN_TEMPLATES]
        self.engine = Engine(dirs=[str(path) for path in self.folders], debug=True, builtins=[wording.__name__])

    def render(self, template: str, **context: Any) -> bytes:
        try:
            with timezone.override(settings.SITE_TIME_ZONE):
                return self.engine.get_template(template).render(Context(context)).encode()
        except (TemplateSyntaxError, TemplateDoesNotExist, UnicodeDecodeError) as error:
            place = getattr(error, "template_debug", {"name": template, "line": "?"})
            why = f"There is no template {error}." if isinstance(error, TemplateDoesNotExist) else str(error)
            raise Invalid(f"{place['name']}, line {place['line']}", why) from None

    def assets(self) -> Iterator[tuple[str, bytes]]:
        """Yields the name and the unchanged content of every file that is neither a template nor hidden."""
        found = {}
        for folder in reversed(self.folders):
            for path in sorted(folder.rglob("*")):
                found[path.relative_to(folder)] = path
        for name, path in found.items():
            is_hidden = any(part.startswith(".") for part in name.parts)
            if path.is_file() and name.suffix != ".html" and not is_hidden:
                yield name.as_posix(), path.read_bytes()
