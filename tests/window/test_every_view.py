"""What must hold in every view and dialog. With --screenshots each is also saved, in every look and size."""

import itertools

import pytest

from support.cli import ROOT

from .tour import Tour

SMALL, LARGE = (900, 600), (1400, 900)
EVERY_LOOK = list(itertools.product(("en", "zh-CN"), ("light", "dark"), (SMALL, LARGE)))
TESTED_LOOKS = [("en", "light", SMALL), ("zh-CN", "dark", SMALL)]

SERIOUS_VIOLATIONS = """
const done = arguments[0];
document.getAnimations().filter((each) => each.animationName === "appear").forEach((each) => each.finish());
axe.run({ resultTypes: ["violations"], preload: false }).then(({ violations }) => done(
    violations
        .filter(({ impact }) => ["serious", "critical"].includes(impact))
        .map(({ id, nodes: [first] }) => `${id}: ${first.html.slice(0, 160)} ${first.failureSummary}`)));"""

# Controls that reach past the window's side, and buttons that are too narrow for their own words.
CLIPPED = """
return [...document.querySelectorAll("button, input, dialog, h1, h2")].filter((each) => {
    const box = each.getBoundingClientRect();
    const isCut = each.matches(".button") && each.scrollWidth > each.clientWidth + 1;
    return box.width > 0 && (box.left < 0 || box.right > innerWidth + 1 || isCut);
}).map((each) => each.outerHTML.slice(0, 160));"""


def pytest_generate_tests(metafunc):
    looks = EVERY_LOOK if metafunc.config.getoption("screenshots") else TESTED_LOOKS
    metafunc.parametrize("look", looks, ids=lambda look: f"{look[0]}-{look[1]}-{look[2][0]}")


@pytest.mark.packaged
def test_every_view_is_accessible_and_fits(look, launch, environment, tmp_path, request):
    language, theme, size = look
    axe = (ROOT / "node_modules" / "axe-core" / "axe.min.js").read_text()
    screenshots = request.config.getoption("screenshots")

    def prepared(*arguments):
        window = launch(*arguments)
        window.resize(*size)
        window.script(axe)
        window.script("document.body.append(Object.assign(document.createElement('button'), { id: 'nameless' }))")
        assert "nameless" in str(window.driver.execute_async_script(SERIOUS_VIOLATIONS)), "axe is at work"
        window.script("document.querySelector('#nameless').remove()")
        return window

    faults = {}
    for sight, window in Tour(tmp_path / "sample", environment, language, theme).walk(prepared):
        faults[sight] = window.driver.execute_async_script(SERIOUS_VIOLATIONS) + window.script(CLIPPED)
        if screenshots:
            folder = screenshots / request.node.callspec.id
            folder.mkdir(parents=True, exist_ok=True)
            window.screenshot(folder / f"{len(faults):02}-{sight}.png")
    assert {sight: found for sight, found in faults.items() if found} == {}
