"""Relinking to a folder that has a workspace already."""


def test_a_merge_is_said_before_it_is_made(launch, staged):
    (staged.root / "beta").rmdir()
    window = launch("--home", staged.path)
    window.expect(".health-link .count", "1")
    window.choose("beta", "Relink…")
    window.see(".modal input:focus")
    window.type(str(staged.root / "alpha"))
    window.see(".verdict", "“alpha” already has this folder, so the two become one workspace")
    window.click(".modal .primary:enabled", "Relink and merge")
    window.see(".toast", "Merged beta into alpha")
    assert list(staged.registry()["tables"]["workspaces"]) == ["alpha"]
