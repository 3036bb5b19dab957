"""Drives Debian's Chromium, which can reach no network."""

import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By

OPTIONS = (
    "--headless=new",
    "--no-sandbox",  # which does not work for root, or in a container
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
)


class Browser:
    def __init__(self):
        options = webdriver.ChromeOptions()
        for option in OPTIONS:
            options.add_argument(option)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = webdriver.Chrome(
            service=Service(shutil.which("chromedriver")), options=options
        )

    def open(self, page, width=1280, theme="light"):
        screen = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        media = {"features": [{"name": "prefers-color-scheme", "value": theme}]}
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", media)
        self.driver.get("about:blank")
        self.driver.get(page.as_uri())
        return self

    def ask(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", *arguments)

    def element(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        found = "[...document.querySelectorAll(arguments[0])]"
        return self.ask(f"{found}.map(node => node.textContent)", selector)

    def text(self, selector):
        (text,) = self.texts(selector)
        return text

    def rows(self, selector):
        """The rows of a table, as dictionaries by the columns' titles."""
        titles, cells = self.texts(f"{selector} th"), self.texts(f"{selector} td")
        return [
            dict(zip(titles, cells[start : start + len(titles)], strict=True))
            for start in range(0, len(cells), len(titles))
        ]

    def press(self, *keys, on=None, holding=None):
        if on:
            self.ask("arguments[0].focus()", self.element(on))
        actions = ActionChains(self.driver)
        if holding:
            actions.key_down(holding).send_keys(*keys).key_up(holding).perform()
        else:
            actions.send_keys(*keys).perform()

    def complaints(self):
        """Script errors, and whatever the page's policy blocked."""
        return [entry["message"] for entry in self.driver.get_log("browser")]
