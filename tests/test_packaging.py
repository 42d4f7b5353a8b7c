"""What is declared and documented agrees with the code."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from typer.main import get_command

from annotator.cli import MODULES, build_app

ROOT = Path(__file__).parent.parent
PACKAGES = ("annotator", "detector", "storage")


def canonical(name):
    return re.sub(r"[-_.]+", "-", name).lower()


def requirements(pattern):
    lines = [line for file in ROOT.glob(pattern) for line in file.read_text().splitlines()]
    return [Requirement(line) for line in lines if not line.startswith("#")]


def imported_modules():
    for file in (file for package in PACKAGES for file in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def commands(group, prefix="lineside"):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


def test_the_requirements_are_what_the_code_imports():
    providers = packages_distributions()
    outside = set(imported_modules()) - {*PACKAGES, *sys.stdlib_module_names}
    imported = {canonical(providers.get(module, [module])[0]) for module in outside}
    assert {canonical(each.name) for each in requirements("requirements.txt")} == imported


@pytest.mark.parametrize("platform", ["linux", "darwin", "win32"])
def test_the_lock_meets_every_requirement(platform):
    """If this fails after a change to the requirements, run `python3 scripts/lock.py`."""

    def applies(requirement):
        return not requirement.marker or requirement.marker.evaluate({"sys_platform": platform})

    locked = {
        canonical(each.name): str(each.specifier).removeprefix("==")
        for each in filter(applies, requirements("requirements.lock"))
    }
    for each in filter(applies, requirements("requirements*.txt")):
        assert locked[canonical(each.name)] in each.specifier


def test_the_package_requires_the_python_that_is_set_up():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert project["requires-python"] == ">=" + (ROOT / ".python-version").read_text().strip()


def test_the_manual_has_every_command_and_option_and_no_others():
    text = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    documented = {
        re.match(r"lineside( [a-z-]+)+", section)[0]: set(re.findall(r"\n\| `(--[\w-]+)", section))
        for section in text.split("\n### `")[1:]
    }
    actual = {
        name: {
            (option.secondary_opts if option.default is True else option.opts)[0]
            for option in command.params
            if option.param_type_name == "option" and option.opts[0] not in ("--project", "--json")
        }
        for name, command in commands(get_command(build_app()))
    }
    assert documented == actual


def test_a_command_is_found_in_the_one_module_loaded_for_it():
    for name, module in MODULES.items():
        assert name in get_command(build_app([module])).commands
