"""The report's page in a browser, as a person sees it."""

import itertools

from demo.browser import visit

from .timeline import html_at


class BrowserTab:
    def __init__(self, chrome, folder):
        self.chrome = chrome
        # Opening the same address again would be a reload, which keeps the filter.
        self._files = (folder / f"report-{number}.html" for number in itertools.count())

    def show(self, now, *, by="day", store=None, **screen):
        self.file = next(self._files)
        self.file.write_text(html_at(now, by=by, store=store), "utf-8")
        visit(self.chrome, self.file.as_uri(), **screen)
        assert self.chrome.get_log("browser") == []

    def each(self, selector, expression="e.textContent"):
        script = f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})"
        return self.chrome.execute_script(script, selector)

    def visible(self, selector):
        texts = self.each(selector, "e.checkVisibility() ? e.textContent : null")
        return [text for text in texts if text is not None]

    def listed(self):
        return self.visible("#stores tbody th code")

    def find(self, selector):
        return self.chrome.find_element("css selector", selector)

    def text(self, selector):
        return " ".join(self.find(selector).text.split())

    def click(self, path):
        self.chrome.find_element("xpath", f"//*[@id='stores']//{path}").click()

    def tap(self, element):
        script = """arguments[0].scrollIntoView({block: "center"});
            const box = arguments[0].getBoundingClientRect();
            return {x: box.x + box.width / 2, y: box.y + box.height / 2}"""
        point = self.chrome.execute_script(script, element)
        for kind, points in (("touchStart", [point]), ("touchEnd", [])):
            event = {"type": kind, "touchPoints": points}
            self.chrome.execute_cdp_cmd("Input.dispatchTouchEvent", event)
