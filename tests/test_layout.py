"""Which folder may import which, and what the project declares about itself."""

import ast
import re
import tomllib
from importlib.util import resolve_name
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
MAY_IMPORT = {
    "modelling": set(),
    "data": set(),
    "stimuli": {"modelling", "data"},
    "experiment": {"modelling", "data", "stimuli"},
    "analysis": {"modelling", "data", "stimuli"},
    "cli": {"modelling", "data", "stimuli", "experiment", "analysis"},
}


def imports(folder):
    """Each source file under the folder, with the full name of each thing that it imports."""
    for path in (ROOT / folder).rglob("*.py"):
        path = path.relative_to(ROOT)
        package = ".".join(("cuelab", *path.parent.parts))
        for node in ast.walk(ast.parse((ROOT / path).read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from ((path, f"{module}.{alias.name}") for alias in node.names)


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_a_folder_imports_only_those_below_it(folder):
    allowed = MAY_IMPORT[folder] | {folder}
    ours = [(path, name) for path, name in imports(folder) if name.startswith("cuelab.")]
    assert ours
    assert [(path, name) for path, name in ours if name.split(".")[1] not in allowed] == []


def test_psychopy_is_imported_in_one_subfolder_of_experiment():
    users = {
        path.parent.parts[:2]
        for folder in MAY_IMPORT
        for path, name in imports(folder)
        if name.split(".")[0] in ("psychopy", "pyglet")
    }
    assert [(place[0], len(place)) for place in users] == [("experiment", 2)]


def test_every_folder_installs_with_its_type_information():
    assert PROJECT["tool"]["setuptools"]["package-dir"] == {f"cuelab.{name}": name for name in MAY_IMPORT}
    assert all((ROOT / folder / "py.typed").exists() for folder in MAY_IMPORT)


def test_every_dependency_is_pinned_within_its_range():
    lists = [(ROOT / name).read_text("utf-8") for name in ("requirements.txt", "tests/requirements.txt")]
    pins = dict(re.findall(r"^([\w-]+)==(\S+)", "".join(lists), re.M))
    project = PROJECT["project"]
    for wanted in map(Requirement, project["dependencies"] + project["optional-dependencies"]["dev"]):
        assert pins[canonicalize_name(wanted.name)] in wanted.specifier


def test_the_citation_names_this_version():
    citation = (ROOT / "CITATION.cff").read_text(encoding="utf-8")
    assert f"\nversion: {PROJECT['project']['version']}\n" in citation


def test_the_product_imports_nothing_that_only_the_tests_install():
    pins = re.findall(r"^([\w-]+)==", (ROOT / "tests/requirements.txt").read_text("utf-8"), re.M)
    used = {canonicalize_name(name.split(".")[0]) for folder in MAY_IMPORT for _, name in imports(folder)}
    assert used & set(pins) == set()
