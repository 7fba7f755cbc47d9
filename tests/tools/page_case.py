"""What the tests of the report's page share. DYNMSG_BROWSER is chromium, or firefox."""

import atexit
import functools
import json
import os

from browser import find_browser
from cli_case import CliCase

start_browser = find_browser(os.environ.get("DYNMSG_BROWSER", "chromium"))


@functools.cache
def shared_browser():
    """One for the whole run, since it is slow to start."""
    browser = start_browser()
    atexit.register(browser.close)
    return browser


class PageCase(CliCase):
    window = (1280, 760)

    @classmethod
    def setUpClass(cls):
        cls.page = shared_browser()
        cls.page.resize(*cls.window)

    def open(self, *arguments, **options):
        outcome = self.dynmsg("report", *arguments, "-o", "page.html", **options)
        self.page.open(self.folder / "page.html")
        return outcome

    def tearDown(self):
        self.assertEqual(self.page.complaints(), [])
        self.assertLessEqual(set(self.page.requests()), {(self.folder / "page.html").as_uri()})

    def text(self, selector):
        return "".join(self.page.texts(selector))

    def labels(self):
        return self.page.texts("#tree .label")

    def place(self):
        """The record, the path and the value that the footer shows."""
        return tuple(self.page.texts("#record, #path, #value"))

    def search(self, query):
        """Types it over the last query, and returns what the page says that it found."""
        self.page.press("Escape", "/", *query)
        return self.text("#found")

    def paste(self, query):
        """As `search`, but all at once, which is quicker."""
        self.page.press("Escape", "/")
        self.page.evaluate(f"document.execCommand('insertText', false, {json.dumps(query)})")
        return self.text("#found")

    def click_tile(self, path):
        self.page.click(f".tile[title^={json.dumps(path + ':')}]")
