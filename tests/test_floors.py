"""The modules of each crate stand on floors: none uses one that uses it, however indirectly."""

import re
from pathlib import Path

import pytest

from support.floors import circle_in, uses_in, uses_within

PROJECT = Path(__file__).parent.parent
SOURCES = [PROJECT / "ui/src", PROJECT / "src-tauri/src", *sorted(PROJECT.glob("src-tauri/crates/*/src"))]


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.parent.name)
def test_no_circle_among_the_modules_of_a_crate(source):
    assert circle_in(uses_in(source)) == []


def test_no_module_of_the_engine_uses_a_higher_floor():
    source = PROJECT / "src-tauri/crates/engine/src"
    # Its front page lists the modules under the name of their floor, from the ground up.
    floors = re.split(r"^// \w+$", (source / "lib.rs").read_text(), flags=re.MULTILINE)[1:]
    height = {name: at for at, floor in enumerate(floors) for name in re.findall(r"\bmod (\w+);", floor)}
    uses = {name: used for name, used in uses_in(source).items() if name != "(root)"}
    assert [(name, other) for name in uses for other in uses[name] if height[other] > height[name]] == []


def test_no_floor_of_the_window_uses_a_higher_one():
    floors = ["ground", "model", "widgets", "commands", "views", "shell"]
    uses = uses_in(PROJECT / "ui/src")
    assert sorted(uses.pop("(root)")) == sorted(floors)
    assert [(name, other) for name in uses for other in uses[name] if floors.index(other) > floors.index(name)] == []


def test_no_circle_among_the_views():
    uses = uses_within(PROJECT / "ui/src", "views")
    assert "list" in uses["sidebar"]
    assert circle_in(uses) == []


@pytest.mark.parametrize(
    ("file", "code", "is_circle"),
    [
        ("b/mod.rs", "use crate::views::a::A;", True),
        ("b/mod.rs", "use crate::views::{c::{x, y}, a};", True),
        ("b/mod.rs", "use crate::{model, views::{a::{self, A}}};", True),
        ("b/mod.rs", "fn f() { super::a::f() }", True),
        ("b/deep.rs", "use super::super::a;", True),
        ("b/deep.rs", "use super::a;", False),
        ("b/mod.rs", "use crate::views::c::{a, b};", False),
        ("b/mod.rs", "use crate::model::a;", False),
    ],
)
def test_a_circle_of_views_is_found_however_it_is_written(tmp_path, file, code, is_circle):
    (tmp_path / "views/b").mkdir(parents=True)
    for name, text in {"a.rs": "use crate::views::b;", "c.rs": "", file: code}.items():
        (tmp_path / "views" / name).write_text(text)
    assert bool(circle_in(uses_within(tmp_path, "views"))) == is_circle


@pytest.mark.parametrize(
    ("file", "code", "is_circle"),
    [
        ("b/mod.rs", "use crate::a::A;", True),
        ("b/mod.rs", "use crate::{c, a::{self, A}};", True),
        ("b/mod.rs", "use crate::A;", True),
        ("b/mod.rs", "fn f() { super::a::f() }", True),
        ("b/deep.rs", "use super::super::a;", True),
        ("b/deep.rs", "use crate::InRoot;", True),
        ("b/deep.rs", "use super::a;", False),
        ("b/mod.rs", "use crate::c::{a, b};", False),
        ("b/mod.rs", '// crate::a\nconst S: &str = "crate::a";', False),
        ("b/mod.rs", "#[cfg(test)]\nmod tests { use crate::a; }", False),
    ],
)
def test_a_circle_is_found_however_it_is_written(tmp_path, file, code, is_circle):
    (tmp_path / "b").mkdir()
    files = {"lib.rs": "mod a; mod b; mod c; pub use a::A; struct InRoot;", "a.rs": "use crate::b;", "c.rs": ""}
    for name, text in (files | {file: code}).items():
        (tmp_path / name).write_text(text)
    assert bool(circle_in(uses_in(tmp_path))) == is_circle
