"""The tables of docs/format.md say what the schema and the engine encoding do."""

import re
import tomllib
from pathlib import Path

import pytest

from growth_addon import api
from growth_addon.export.engines import encoding
from growth_addon.scene.blender.attributes import Attribute
from growth_addon.scene.store import schema

PAGE = (Path(__file__).parents[2] / "docs/format.md").read_text("utf-8")
SECTIONS = dict(re.findall(r"^#+ ([^\n]*)(.*?)(?=^#|\Z)", PAGE, re.M | re.S))
ATTRIBUTES = {
    "Vertices": (*schema.VERTEX, schema.UNDEFORMED),
    "Evaluated geometry": schema.SHOWN,
    "Table": schema.TABLE,
    "Steering": schema.STEERING,
    "Pins": schema.PINS,
    "Instances": schema.INSTANCE,
    "Posed rows": schema.POSED,
    "Layout": schema.LAYOUT,
    "Surveys": schema.SURVEYED,
    "Scattered instances": schema.SCATTERED,
}


def rows(heading):
    """The cells of the tables under a heading, less the first one's header."""
    lines = [line for line in SECTIONS[heading].splitlines() if line.startswith("| ")]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines[1:]]


def names_in(text):
    return re.findall(r"`([^`]+)`", text)


def named(heading, column=0):
    return [name for row in rows(heading) for name in names_in(row[column])]


@pytest.mark.parametrize("heading", ATTRIBUTES)
def test_attributes(heading):
    wanted = [[f"`{each}`", each.data_type, each.holds] for each in ATTRIBUTES[heading]]
    assert rows(heading) == wanted


def test_no_attribute_lacks_a_table():
    values = [v if isinstance(v, tuple) else (v,) for v in vars(schema).values()]
    every = {each for value in values for each in value if isinstance(each, Attribute)}
    assert every == {schema.POSITION}.union(*ATTRIBUTES.values())
    assert f"`{schema.MARK_PREFIX}N`" in SECTIONS["Vertices"]


def test_records():
    assert f"`{schema.RECORD}`" in SECTIONS["Records"]
    assert sorted(named("Records")) == sorted(schema.Field)
    assert sorted(named("Roles")) == sorted(schema.Role)


def test_modifiers():
    assert sorted(named("Inputs")) == sorted(schema.Group)
    assert set(named("Inputs", 2)) == set(schema.Input) - {schema.Input.RESULT}
    assert names_in(SECTIONS["Socket order"]) == list(schema.SOCKETS)


def test_every_format_has_a_row():
    assert f"This is format {schema.FORMAT}." in SECTIONS["Format"]
    assert [int(row[0]) for row in rows("History")] == [*range(1, schema.FORMAT + 1)]


def test_each_format_has_a_version_of_its_own():
    root, version = Path(__file__).parents[2], f"0.{schema.FORMAT}.0"
    assert tomllib.loads((root / "blender_manifest.toml").read_text())["version"] == version
    assert tomllib.loads((root / "pyproject.toml").read_text())["project"]["version"] == version
    listed = re.findall(r"^## (\S+)", (root / "CHANGELOG.md").read_text("utf-8"), re.M)
    assert [row[1] for row in rows("History")] == listed[::-1]


def test_the_texture():
    assert f"{encoding.WIDTH:,} texels wide" in SECTIONS["Texture"]
    assert [int(row[1]) for row in rows("Texture")[:2]] == [
        len(encoding.HEADER),
        encoding.FIXED,
    ]
    places = {row[0].strip("`"): int(row[1]) for row in rows("Header")}
    assert places == {name: at for at, name in enumerate(encoding.HEADER) if name}


def test_each_engines_axes_and_v():
    wanted = []
    for name, engine in api.ENGINES.items():
        terms = [
            re.sub(r"\b1 ", "", f"{factor} {axis}")
            for row in engine.rows
            for factor, axis in zip(row, "xyz", strict=True)
            if factor
        ]
        # Blender's glTF exporter turns V over once more.
        stored = [
            f"{'1 - ' * ((kind in engine.flipped) != (kind == '.glb'))}v in {kind}"
            for kind in engine.models
        ]
        wanted.append([f"`{name}`", f"({', '.join(terms)})", ", ".join(stored)])
    assert rows("Axes") == wanted
