"""Running the app and driving it in Chromium: for the tests, the benchmarks and the screenshots."""

import copy
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parent.parent
# The shell has no windows or toolbars to draw, so the tests take much less time in it.
_PROGRAMS = "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"
CHROMIUM = next(filter(None, map(shutil.which, _PROGRAMS)), None)
PATIENCE_MS = 60_000
# Chromium takes it for 127.0.0.1.
HOST_NAME = "class.test"
_LAUNCH = {
    "executable_path": CHROMIUM,
    "args": [
        f"--host-resolver-rules=MAP {HOST_NAME} 127.0.0.1, MAP localhost 127.0.0.1, "
        "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--no-proxy-server",
        "--disable-gpu",
        # Otherwise the shell spaces letters differently from the browser.
        "--font-render-hinting=none",
        "--force-prefers-reduced-motion",
    ],
}

expect.set_options(timeout=PATIENCE_MS)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(command=None, cwd=ROOT, log=subprocess.DEVNULL):
    """The URL and process of a running app. `command` is completed with the port."""
    port = free_port()
    command = command or [sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py"), "--server.port"]
    environment = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"}
    process = subprocess.Popen([*command, str(port)], cwd=cwd, env=environment, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while not _listens(port):
            assert process.poll() is None, "the app exited"
            assert time.monotonic() < deadline, "the app did not start"
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}", process
    finally:
        process.kill()
        process.wait()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(**_LAUNCH)
        yield browser
        browser.close()


def lasting_profile(browser, folder):
    """A context that keeps its compiled scripts, which halves the time that a page takes to open."""
    return browser.browser_type.launch_persistent_context(
        folder, viewport={"width": 1366, "height": 768}, **_LAUNCH
    )


class Visitor:
    """One person's tab. `faults` collects script errors, dialogs and requests to any other host."""

    def __init__(self, browser, url, *, width=1366, height=768, theme="light", touch=False, context=None):
        self.url = url
        self.context = context or browser.new_context(
            viewport={"width": width, "height": height}, color_scheme=theme, has_touch=touch
        )
        self.faults = []
        self._open_tab()

    def second_tab(self):
        (other := copy.copy(self))._open_tab()
        return other

    def _open_tab(self):
        self.page = self.context.new_page()
        self.page.set_default_timeout(PATIENCE_MS)
        self.page.on("pageerror", lambda error: self.faults.append(f"script error: {error}"))
        self.page.on("request", self._check)
        self.page.on("dialog", lambda dialog: (self.faults.append("a dialog opened"), dialog.dismiss()))

    def _check(self, request):
        if not request.url.startswith((self.url, "blob:", "data:")):
            self.faults.append(f"request to {request.url}")

    def open(self, path="/"):
        self.page.goto(self.url + path)
        self.page.wait_for_selector("html[data-corewalk-tab]", state="attached")
        return self.settle()

    def settle(self, quiet_ms=300):
        """Wait until the script has not been running for a moment, and see that it raised nothing."""
        self.page.wait_for_function(
            """([since, quiet]) => {
                const idle = document.querySelector('[data-test-script-state="notRunning"]');
                const busy = !idle || document.querySelector(
                    '.cw-plot:empty, [data-testid="stSkeleton"], .stBidiComponent:not(:has(.cw)),'
                    + '.cw[aria-busy="true"], .cw-draft');
                if (busy || window.settling?.since !== since) window.settling = {since, at: Date.now()};
                return Date.now() - window.settling.at > quiet;
            }""",
            arg=[time.time(), quiet_ms],
            polling=20,
        )
        assert self.page.get_by_test_id("stException").all_inner_texts() == []
        return self

    def go(self, title):
        """Change page through the navigation bar, keeping the workspace."""
        self.page.get_by_test_id("stTopNavLink").filter(has_text=title, visible=True).first.click()
        return self.settle()

    def button(self, name):
        """The button or the segment with exactly this label."""
        labelled = self.page.locator("button").filter(
            has=self.page.get_by_text(name, exact=True), visible=True
        )
        return labelled.or_(self.page.get_by_role("button", name=name, exact=True)).first

    def click(self, name):
        self.button(name).click()
        return self.settle()

    def choose(self, label, option):
        """Pick an option of the select box with this label."""
        box = self.page.get_by_test_id("stSelectbox").filter(has=self.page.get_by_text(label, exact=True))
        box.get_by_role("combobox").first.click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.type(option)
        self.page.get_by_role("option", name=option, exact=True).click()
        return self.settle()

    def mention(self, number):
        return self.page.locator(f'.cw-mention[data-mention="{number}"]').first

    def select(self, number):
        self.mention(number).dispatch_event("click")
        return self.settle()

    def set_weight(self, name, value):
        box = self.page.get_by_label(f"{name}, exact value", exact=True)
        box.click()
        box.fill(str(value))
        box.press("Enter")
        return self.settle()

    def drag(self, name, to, release=True):
        """Drag a weight's slider to this fraction of its length."""
        box = self.page.get_by_role("slider", name=name, exact=True).bounding_box()
        middle = box["y"] + box["height"] / 2
        self.page.mouse.move(box["x"] + box["width"] / 2, middle)
        self.page.mouse.down()
        self.page.mouse.move(box["x"] + box["width"] * to, middle, steps=6)
        if release:
            self.page.mouse.up()
        return self.settle()

    def screenshot(self, path):
        self.page.mouse.move(0, 0)
        self.settle().page.screenshot(path=path)


def app_with(*paths):
    """The command for `serving` that starts every visitor with these documents."""
    return [sys.executable, "-m", "corewalk", "app", *map(str, paths), "--port"]
