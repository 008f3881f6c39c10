"""The survey leaves out no method, command or endpoint."""

import inspect
import re

from benchmarks.sections.survey import commands, endpoints, methods
from engine import Index
from engine.commands.app import COMMANDS
from engine.server import api


def test_every_method():
    called = set(re.findall(r"\b(?:[Ii]ndex|few|new)\.(\w+)", inspect.getsource(methods)))
    assert {name for name in dir(Index) if name[0] != "_"} - called == {"close"}  # by `with`


def test_every_command():
    surveyed = {line.split()[0] for lines in commands.COMMANDS.values() for line in lines}
    assert surveyed | {"serve"} == {name for group in COMMANDS.values() for name in group}


def test_every_endpoint():
    routes = re.findall(r'@api\.(\w+)\(\s*"(/\w+)"', inspect.getsource(api))
    surveyed = {(method, path.partition("?")[0]) for method, path, _ in endpoints.ENDPOINTS}
    assert routes and {(method.upper(), f"/api{path}") for method, path in routes} <= surveyed
