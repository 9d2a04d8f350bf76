"""Describes Blogwire's commands and their options, as each command declares them to argparse."""

from argparse import Action
from typing import Any

from django.core.management import BaseCommand, CommandParser, get_commands, load_command_class

from backend.reference.markdown import code, sentence, table

OUR_APPS = ("aggregator", "backend")
DJANGOS_OWN = ("migrate",)  # overridden only to add a check


class RecordingParser(CommandParser):
    """Keeps the arguments that a command adds, which argparse offers no public way to list."""

    def __init__(self) -> None:
        super().__init__(add_help=False)
        self.arguments: list[Action] = []

    def add_argument(self, *args: Any, **kwargs: Any) -> Action:
        argument = super().add_argument(*args, **kwargs)
        self.arguments.append(argument)
        return argument


def command_sections() -> str:
    sections = []
    for name, app in sorted(get_commands().items()):
        if app in OUR_APPS and name not in DJANGOS_OWN:
            sections.append(_section(name, load_command_class(app, name)))
    return "\n\n".join(sections)


def _section(name: str, command: BaseCommand) -> str:
    parser = RecordingParser()
    command.add_arguments(parser)
    usage = " ".join(["blogwire", name, *map(_in_usage, parser.arguments)])
    parts = [f"## {name}", f"    {usage}", command.help]
    rows = [(code(_spelling(argument)), _help(argument)) for argument in parser.arguments if argument.help]
    if rows:
        parts.append(table(("Argument", "Meaning"), rows))
    return "\n\n".join(parts)


def _in_usage(argument: Action) -> str:
    is_optional = argument.nargs == "*" or not argument.required
    return f"[{_spelling(argument)}]" if is_optional else _spelling(argument)


def _spelling(argument: Action) -> str:
    """Returns the argument as a user types it, such as `--port PORT` or `URL...`."""
    words = list(argument.option_strings[:1])
    if argument.nargs != 0:
        words.append(_placeholder(argument))
    return " ".join(words)


def _placeholder(argument: Action) -> str:
    if argument.choices:
        return "|".join(argument.choices)
    name = str(argument.metavar or argument.dest.upper())
    return f"{name}..." if argument.nargs in ("*", "+") else name


def _help(argument: Action) -> str:
    return sentence(str(argument.help) % {"default": argument.default})
