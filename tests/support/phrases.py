"""Finds the phrases that the scripts, the templates and the Python code say."""

import ast
import re

from tests.support.instances import ROOT

QUOTED = r"""("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')"""
IN_A_SCRIPT = re.compile(rf"\bsay(?:WithNodes)?\(\s*{QUOTED}")
IN_A_TEMPLATE = re.compile(rf"{{% say {QUOTED}")


def phrases_in_use():
    scripts = [file for file in (ROOT / "clients/web").rglob("*.js") if "vendor" not in file.parts]
    phrases = {ast.literal_eval(found) for file in scripts for found in IN_A_SCRIPT.findall(file.read_text())}
    for package in ("aggregator", "api"):
        for file in (ROOT / package).rglob("*.html"):
            phrases |= {ast.literal_eval(found) for found in IN_A_TEMPLATE.findall(file.read_text())}
        for file in (ROOT / package).rglob("*.py"):
            phrases |= set(phrases_in_python(file.read_text()))
    return phrases


def phrases_in_python(source):
    if ".say(" in source:
        for node in ast.walk(ast.parse(source)):
            is_saying = isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "say"
            if is_saying and isinstance(node.args[0], ast.Constant):
                yield node.args[0].value
