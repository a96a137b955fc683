"""Headless Chromium with no network, for the pictures and for the report's tests."""

import base64
import contextlib
import shutil
from collections.abc import Iterator

from selenium.webdriver import Chrome, ChromeOptions, ChromeService


@contextlib.contextmanager
def chromium() -> Iterator[Chrome]:
    browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not browser or not driver:
        raise SystemExit("This needs chromium and chromedriver on PATH.")
    options = ChromeOptions()
    options.binary_location = browser
    # Its sandbox cannot start as root or in most containers, and it only opens our own files.
    for flag in ("headless", "no-sandbox", "disable-dev-shm-usage", "hide-scrollbars"):
        options.add_argument(f"--{flag}")
    options.add_argument("--disable-lcd-text")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with Chrome(options, ChromeService(driver)) as chrome:
        yield chrome


def visit(
    chrome: Chrome, address: str, *, width: int = 1180, scheme: str = "light", script: bool = True
) -> None:
    chrome.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": not script})
    screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": width < 600}
    chrome.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    features = [{"name": "prefers-color-scheme", "value": scheme}]
    chrome.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
    chrome.get(address)


def screenshot(chrome: Chrome, most_height: int = 4000) -> bytes:
    """The whole page as a PNG."""
    page = chrome.find_element("tag name", "html").rect
    clip = page | {"height": min(page["height"], most_height), "scale": 1}
    options = {"clip": clip, "captureBeyondViewport": True}
    return base64.b64decode(chrome.execute_cdp_cmd("Page.captureScreenshot", options)["data"])
