"""Back and forward, the focus on each page, and zoom."""

import json
from pathlib import Path

from .window import FIRST_SIZE, eventually

BACK_BUTTON, FORWARD_BUTTON = 8, 9


def test_back_and_forward_lead_through_pages_that_each_take_the_focus(window):
    def is_on(heading):
        window.see("h1", heading)
        window.see("main [data-page]:focus")

    is_on("Inbox")
    assert len(window.texts(".ways button:disabled")) == 2
    # Here they are no command of ours, and WebView2 would reload the page.
    is_left = "return document.body.dispatchEvent(new KeyboardEvent('keydown', {...arguments[0], ...arguments[1]}))"
    keys = [{"key": "F5"}, {"key": "r", "ctrlKey": True}, {"key": "c", "ctrlKey": True}]
    assert [window.script(is_left, key, {"bubbles": True, "cancelable": True}) for key in keys] == [False, False, True]
    window.open("Anchor")
    window.open("Dock")
    window.press("Delete")
    window.see(".toast", "Moved “Dock” to the trash")
    for link, heading in (("All sessions", "All sessions"), ("Health", "Health"), ("Trash", "Trash and history")):
        window.click(".page-link", link)
        is_on(heading)
    window.see("main .row", "Dock")
    window.press("Down")
    window.see("main .list:focus .row[aria-selected=true]", "Dock")
    window.click("[role=tab]", "History")
    window.see("[data-page]:focus .history")
    window.click(".status-bar p button")
    is_on("Waiting")

    window.press("alt+Left", "alt+Left", "alt+Left")
    is_on("Health")
    window.input("click", BACK_BUTTON)
    is_on("All sessions")
    window.click(".ways [aria-label='Go back']")
    is_on("Inbox")
    window.press("alt+Left")
    is_on("Anchor")
    window.input("click", FORWARD_BUTTON)
    is_on("Inbox")
    window.press("alt+Right")
    is_on("All sessions")

    window.open("Anchor")
    window.expect(".ways [aria-label='Go forward']:disabled", "")
    window.click("[role=tab]", "Timeline")
    window.see(".turns:focus")
    window.open("Buoy")
    window.press("Down")
    window.expect("h1", "Cleat")
    window.see(".sidebar .list:focus")


def test_zoom_and_quiet_hours_are_saved_and_settings_names_the_variable(launch, staged, environment):
    def saved():
        file = Path(environment["XDG_CONFIG_HOME"], "moorage", "settings.json")
        return json.loads(file.read_text()) if file.exists() else {}

    def expect_zoom(percent):
        eventually(lambda: round(100 * FIRST_SIZE[0] / window.script("return innerWidth")), percent)

    environment["DSH_HOME"] = str(staged.path)
    window = launch()
    window.press("ctrl+equal", "ctrl+plus")
    expect_zoom(125)
    window.press("ctrl+0", "ctrl+minus")
    expect_zoom(90)
    eventually(lambda: saved().get("zoom"), 90)

    window = launch()
    expect_zoom(90)
    window.press("ctrl+comma")
    window.see(".home-variable", f"DSH_HOME is set to {staged.path}")
    window.script("document.querySelector('.stepper [aria-label=\"Zoom in\"]').focus()")
    window.press("space")
    expect_zoom(100)
    window.expect(".stepper span", "100%")

    window.click(".settings-tabs button", "Notifications")
    window.click("label.option", "Quiet hours")
    window.click(".quiet-hours input")
    window.press("ctrl+a")
    window.type("21:30\tnoon\t")
    eventually(lambda: saved()["notifications"].get("quietHours"), {"from": 21 * 60 + 30, "until": 8 * 60})
    times = "return [...document.querySelectorAll('.quiet-hours input')].map((each) => each.value)"
    eventually(lambda: window.script(times), ["21:30", "08:00"])
