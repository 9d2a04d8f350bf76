"""The templates of a published site, and the files that go with them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.template import Context, Engine, TemplateDoesNotExist, TemplateSyntaxError

from aggregator.core.errors import Invalid

OURS = Path(__file__).parent / "templates"


class Theme:
    """A file in the given folder takes the place of ours of the same name."""

    def __init__(self, folder: Path | None = None) -> None:
        if folder and not folder.is_dir():
            raise Invalid(str(folder), "There is no such folder of templates.")
        self.folders = [folder, OURS] if folder else [OURS]
        self.engine = Engine(dirs=list(map(str, self.folders)), debug=True)

    def render(self, template: str, **context: Any) -> bytes:
        try:
            return self.engine.get_template(template).render(Context(context)).encode()
        except (TemplateSyntaxError, TemplateDoesNotExist, UnicodeDecodeError) as error:
            at = getattr(error, "template_debug", {"name": template, "line": "?"})
            why = f"There is no template {error}." if isinstance(error, TemplateDoesNotExist) else str(error)
            raise Invalid(f"{at['name']}, line {at['line']}", why) from None

    def assets(self) -> Iterator[tuple[str, bytes]]:
        """All but the templates and hidden files, as they are."""
        found = {path.relative_to(it): path for it in reversed(self.folders) for path in sorted(it.rglob("*"))}
        for name, path in found.items():
            if path.is_file() and name.suffix != ".html" and not any(part.startswith(".") for part in name.parts):
                yield name.as_posix(), path.read_bytes()
