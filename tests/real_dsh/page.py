"""DSH's own page in a headless Chromium that can reach nothing but loopback."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from selenium.webdriver import ChromeOptions, Remote
from selenium.webdriver.chrome.remote_connection import ChromeRemoteConnection
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from rigs.wheels.client import wait_for
from window.window import start_webdriver

INPUT = "[data-composer-input][contenteditable=true]"
FLAGS = (
    "--headless",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--lang=en-US",
    "--no-proxy-server",
    "--remote-debugging-pipe",
    "--window-size=1280,1000",
)


@dataclass(frozen=True)
class Page:
    driver: Remote

    def text(self) -> str:
        return str(self.driver.execute_script("return document.body.innerText"))

    def until_shown(self, text: str) -> None:
        wait_for(f"DSH's page to show {text!r}", lambda: text in self.text())

    def until_gone(self, text: str) -> None:
        wait_for(f"DSH's page to drop {text!r}", lambda: text not in self.text())

    def click(self, label: str) -> None:
        self.until_shown(label)
        self.driver.find_element(By.XPATH, f"//button[normalize-space() = '{label}']").click()

    def takes_input(self) -> bool:
        return bool(self.driver.find_elements(By.CSS_SELECTOR, INPUT))

    def send(self, text: str) -> None:
        wait_for("DSH's input box", self.takes_input)
        self.driver.find_element(By.CSS_SELECTOR, INPUT).send_keys(text, Keys.ENTER)


@contextmanager
def browser(scratch: Path) -> Iterator[Page]:
    program = shutil.which("chromium")
    assert program, "chromium is not on PATH; scripts/test installs it"
    environment = {"HOME": str(scratch), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
    with start_webdriver("chromedriver", environment) as config:
        options = ChromeOptions()
        options.binary_location = program
        options.arguments.extend([*FLAGS, f"--user-data-dir={scratch / 'profile'}"])
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        driver = Remote(ChromeRemoteConnection(config.remote_server_addr, client_config=config), options=options)
        try:
            yield Page(driver)
        finally:
            driver.quit()
