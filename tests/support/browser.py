"""A real Chromium. Playwright's blocking API lives on one thread of its own."""

from concurrent.futures import ThreadPoolExecutor

import trio

from tests.support.golem import GOLEMCTL
from tests.support.system import PATIENCE, Lines, require

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]


class Chromium:
    """It starts when the first page is visited."""

    def __enter__(self):
        self._thread, self._playwright, self._page = ThreadPoolExecutor(1), None, None
        return self

    def __exit__(self, *_):
        if self._playwright:
            self._thread.submit(lambda: (self._browser.close(), self._playwright.stop())).result()
        self._thread.shutdown()

    async def call(self, function):
        return await trio.to_thread.run_sync(self._thread.submit(function).result, abandon_on_cancel=True)

    async def visit(self, golem, **options):
        """The page of a new `golemctl web`."""
        path, server = require("chromium"), await golem.spawn(GOLEMCTL, "web")
        url = await Lines(server.stdout).next()

        def open_page():
            if not self._playwright:
                from playwright.sync_api import sync_playwright

                self._playwright = sync_playwright().start()
                self._browser = self._playwright.chromium.launch(executable_path=path, args=_QUIET)
            if self._page:
                self._page.close()
            self._page = self._browser.new_page(**options)
            self._page.set_default_timeout(PATIENCE * 1000)
            page = Page(self, self._page)
            self._page.goto(url)
            return page

        return await self.call(open_page)


class Page:
    def __init__(self, chromium, page):
        self._chromium, self._page, self.errors = chromium, page, []
        page.on("pageerror", self.errors.append)
        page.on("console", lambda message: self.errors.append(message.text) if message.type == "error" else None)

    async def do(self, function):
        return await self._chromium.call(lambda: function(self._page))

    async def click(self, selector):
        await self.do(lambda page: page.click(selector))

    async def shows(self, text, within="body"):
        await self.do(lambda page: page.locator(within).filter(has_text=text).wait_for())

    async def send(self, text):
        await self.do(lambda page: (page.fill("#message", text), page.press("#message", "Enter")))

    async def answer(self, label, within="#prompt"):
        """The page ignores a click that comes too soon to be meant, so this reads for a moment first."""

        def read_and_click(page):
            button = page.locator(within).get_by_role("button", name=label, exact=True)
            button.wait_for()
            button.click(delay=450)

        await self.do(read_and_click)
