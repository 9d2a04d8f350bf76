"""Finds and renders the static site's templates, and lists the other files that go with them."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from django.conf import settings
from django.template import Context, Engine, TemplateDoesNotExist, TemplateSyntaxError
from django.utils import timezone

from aggregator.core.errors import Invalid
from aggregator.core.hashing import hash64
from aggregator.outputs.publishing import wording

BUILT_IN_TEMPLATES = Path(__file__).parent / "templates"


class Theme:
    """Lays a folder over the built-in templates, so that a file in it replaces the built-in file of the same name."""

    def __init__(self, folder: Path | None = None) -> None:
        if folder and not folder.is_dir():
            raise Invalid(str(folder), "There is no such folder of templates.")
        self._own_folder = folder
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

    def fingerprint(self) -> list[tuple[int, int]]:
        """Returns a hash of each file's name and of its content. A template may include a file of any kind."""
        paths = [path for folder in self.folders for path in _files_in(folder)]
        return [(hash64(os.fsencode(path)), hash64(path.read_bytes())) for path in paths]

    def own_files_mention(self, words: Collection[str]) -> bool:
        """Says whether any of these words stands in a file that the operator gave."""
        paths = _files_in(self._own_folder) if self._own_folder else []
        return any(word.encode() in path.read_bytes() for path in paths for word in words)

    def assets(self) -> Iterator[tuple[str, bytes]]:
        """Yields the name and the unchanged content of every file that is neither a template nor hidden."""
        found = {}
        for folder in reversed(self.folders):
            for path in _files_in(folder):
                found[path.relative_to(folder)] = path
        for name, path in found.items():
            is_hidden = any(part.startswith(".") for part in name.parts)
            if name.suffix != ".html" and not is_hidden:
                yield name.as_posix(), path.read_bytes()


def _files_in(folder: Path) -> list[Path]:
    """Returns a folder's files at any depth, but for those of a repository that it may be kept in."""
    return [
        path for path in sorted(folder.rglob("*")) if ".git" not in path.relative_to(folder).parts and path.is_file()
    ]
