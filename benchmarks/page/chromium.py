"""The system's Chromium through Playwright, which then needs no browser of its own."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager

from playwright.sync_api import Browser, sync_playwright

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def chromium(program: str | None = None) -> Iterator[Browser]:
    program = program or shutil.which("chromium") or sys.exit("There is no chromium on PATH.")
    with sync_playwright() as driver, closing(driver.chromium.launch(executable_path=program, args=QUIET)) as browser:
        yield browser
