"""The first start, the sample, and the settings."""

from pathlib import Path

from .window import eventually


def samples(environment):
    return list(Path(environment["TMPDIR"]).glob("moorage-sample-*"))


def type_home(window, path):
    window.click("#home")
    window.press("ctrl+a")
    window.type(str(path))


def test_with_no_home_the_welcome_offers_the_sample_and_does_not_remember_it(launch):
    window = launch()
    window.click(".welcome button", "Open sample data")
    window.see(".brand", "Sample")
    window.see(".sidebar .row", "storefront")

    launch().see(".welcome")


def test_a_typed_home_is_checked_at_once_and_remembered(launch, staged):
    window = launch()
    window.see(".verdict", "There is no such folder")
    type_home(window, staged.root)
    window.see(".verdict", "This is not a DSH home")
    window.type("/home")
    window.see(".verdict", "A DSH home with 5 conversations")
    window.press("Return")
    window.expect_sidebar(beta=["Dock", "Ferry"])

    launch().expect_sidebar(beta=["Dock", "Ferry"])


def test_a_home_is_picked_in_the_systems_dialog(launch, staged, desktop, environment):
    # The dialog starts in the user's folder, and picks that one when it lists no others.
    environment["HOME"] = str(staged.path)
    (staged.path / ".hidden").write_text("sessions\nstorages\n")

    window = launch()
    window.click(".welcome button", "Browse")
    eventually(desktop.front_window, "Choose a DSH home")
    eventually(lambda: window.press("alt+o") or desktop.front_window(), "Moorage")
    window.see(".verdict", "A DSH home with 5 conversations")
    window.click(".welcome button.primary")
    window.expect_sidebar(beta=["Dock", "Ferry"])


def test_leaving_the_sample_for_a_home_removes_it(launch, staged, environment):
    window = launch("--demo")
    assert len(samples(environment)) == 1
    window.press("ctrl+comma")
    type_home(window, staged.path)
    window.press("Return")
    eventually(window.sidebar, {"alpha": ["Anchor", "Buoy", "Cleat"], "beta": ["Dock", "Ferry"], "Ungrouped": []})
    assert samples(environment) == []


def test_the_sample_is_removed_on_exit(launch, environment):
    window = launch("--demo")
    assert len(samples(environment)) == 1
    window.terminate()
    eventually(lambda: samples(environment), [])


def test_language_and_theme_apply_at_once_and_are_remembered(window, launch, staged):
    def appearance(window):
        return window.script("return [document.documentElement.lang, getComputedStyle(document.body).backgroundColor]")

    assert appearance(window) == ["en", "rgb(255, 255, 255)"]
    window.open("Dock")
    window.click("[aria-label=Settings]")
    window.click(".segments span", "Dark")
    window.click(".segments span", "简体中文")
    window.expect(".modal h2", "设置")
    window.see(".facts", "2026年5月")
    window.expect_sidebar(未分组=[])
    window.press("Escape")
    window.expect(".modal")

    window = launch("--home", staged.path)
    eventually(lambda: appearance(window), ["zh-CN", "rgb(24, 26, 30)"])
