"""Which top-level modules of a crate use which, as its source says."""

import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path

ROOT = "(root)"
NOT_CODE = re.compile(r'//[^\n]*|r(#*)".*?"\1|"(?:\\.|[^"\\])*"|\'(?:\\.|[^\'\\])\'', re.DOTALL)
TOKEN = re.compile(r"\w+|::|[{},;*]|\S")
PUBLIC = re.compile(r"\bpub (?:struct|enum|trait|type|const|fn) (\w+)")
Uses = dict[str, dict[str, set[str]]]
"""For each module, those that it uses, and the files in which it does."""


def tokens_in(file: Path) -> list[str]:
    """Without its tests, which may use anything."""
    code = NOT_CODE.sub(" ", file.read_text())
    return TOKEN.findall(re.split(r"#\[cfg\(test\)\]\s*mod \w+ \{", code)[0])


def names_at(tokens: list[str], at: int) -> Iterator[str]:
    """The first name of each path in the `use` tree that starts here."""
    if tokens[at] != "{":
        yield tokens[at]
        return
    depth = 0
    for before, token in zip(tokens[at - 1 :], tokens[at:], strict=False):
        if depth == 1 and before in ("{", ",") and token != "}":
            yield token
        depth += {"{": 1, "}": -1}.get(token, 0)
        if depth == 0:
            return


def names_from_root(tokens: list[str], depth: int) -> Iterator[str]:
    """What a file names in the root of its crate, from which it is `depth` modules away."""
    for prefix in (["crate", "::"], ["super", "::"] * depth):
        for at in range(1, len(tokens)):
            end = at + len(prefix)
            if tokens[at - 1] != "::" and tokens[at:end] == prefix:
                yield from names_at(tokens, end)


def uses_in(source: Path) -> Uses:
    root = next(file for file in (source / "lib.rs", source / "main.rs") if file.exists())
    modules = {path.stem for path in source.iterdir() if path != root and (path.is_dir() or path.suffix == ".rs")}
    tokens, homes = ["", *tokens_in(root)], {module: module for module in modules}
    uses: Uses = {ROOT: {module: {root.name} for module in modules}}
    # What the root only passes on belongs to the module that it comes from.
    for statement in re.findall(r"\buse (?:crate :: |self :: )?(\w+) :: ([^;]*);", " ".join(tokens)):
        homes |= {name: statement[0] for name in re.findall(r"\w+", statement[1]) if name not in modules}
    for module in re.findall(r"\buse (\w+) :: \* ;", " ".join(tokens)):
        files = [source / f"{module}.rs"] if (source / f"{module}.rs").exists() else (source / module).rglob("*.rs")
        for file in files:
            homes |= dict.fromkeys(PUBLIC.findall(file.read_text()), module)
    for file in sorted(source.rglob("*.rs")):
        parts = [part for part in file.relative_to(source).with_suffix("").parts if part != "mod"]
        if file == root or parts[-1] == "tests":
            continue
        for name in names_from_root(["", *tokens_in(file)], len(parts)):
            used = homes.get(name, ROOT)
            if used != parts[0] and used in modules | {ROOT}:
                uses.setdefault(parts[0], {}).setdefault(used, set()).add(file.relative_to(source).as_posix())
    return uses


def circle_in(uses: Uses) -> list[str]:
    """The steps of one circle, each with the files that take it. Empty if there is none."""
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        circle = error.args[1][::-1]
        return [f"{one} -> {other}: {', '.join(sorted(uses[one][other]))}" for one, other in pairwise(circle)]
    return []


def paths_at(tokens: list[str], at: int) -> Iterator[list[str]]:
    """Each path of the `use` tree, or the one path, that starts here."""
    prefixes: list[list[str]] = []
    path: list[str] = []
    for before, token in pairwise(["::", *tokens[at:], ";"]):
        if token == "{" and before == "::":
            prefixes.append(path)
        elif token == "::":
            continue
        elif token.isidentifier() and before in ("::", "{", ","):
            path = [*path, token]
        elif not prefixes:
            break
        elif token in (",", "}"):
            yield path
            path = prefixes[-1] if token == "," else prefixes.pop()
    yield path


def uses_within(source: Path, parent: str) -> Uses:
    """The same as `uses_in`, among the modules of one top-level module."""
    modules = {path.stem for path in (source / parent).iterdir()} - {"mod"}
    uses: Uses = {}
    for file in sorted((source / parent).rglob("*.rs")):
        parts = [part for part in file.relative_to(source).with_suffix("").parts if part != "mod"]
        if len(parts) < 2 or parts[-1] == "tests":
            continue
        tokens = ["", *tokens_in(file)]
        starts = [at for at in range(1, len(tokens)) if tokens[at] in ("crate", "super") and tokens[at - 1] != "::"]
        for path in (path for at in starts for path in paths_at(tokens, at)):
            ups = path.count("super")
            whole = parts[:-ups] + path[ups:] if ups else path[1:]
            if len(whole) > 1 and whole[0] == parent and whole[1] in modules - {parts[1]}:
                uses.setdefault(parts[1], {}).setdefault(whole[1], set()).add(file.relative_to(source).as_posix())
    return uses
