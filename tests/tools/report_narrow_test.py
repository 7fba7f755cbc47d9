"""The page of dynmsg report, in a window the size of a phone's."""

import unittest

from cli_case import BOOK, SHELF
from page_case import PageCase


class NarrowWindowTest(PageCase):
    window = (375, 667)

    def assert_in_sight(self, selector):
        """That nothing covers or clips its top and bottom, nor its left and right ends."""
        seen = """{
            const box = node.getBoundingClientRect();
            const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
            const points = [
                [x, box.top + 2], [x, box.bottom - 2], [box.left + 2, y], [box.right - 2, y]];
            return points.every((point) => node.contains(document.elementFromPoint(...point)));
        }"""
        self.page.settle()
        self.assertEqual(self.page.each(selector, seen), [True], selector)

    def test_the_focused_tile_is_in_sight(self):
        self.open(*BOOK, self.write("book.json", '{"title": "A title", "year": 1, "pages": 300}'))
        self.page.press("Tab", "Tab", "Tab", "Home")
        for path in ("title", "pages", "year"):
            self.assertEqual(self.text("#path"), path)
            self.assert_in_sight('.tile[aria-selected="true"]')
            self.assert_in_sight("#value")
            self.page.press("ArrowRight")

    def test_the_cause_of_a_fault_is_in_sight(self):
        key = "a long key " * 12
        text = f'node {{ attr {{ key: "{key}" value {{ s: "a long value" }} }} }}'
        graph = self.dynmsg("convert", "-t", "GraphDef", "--from=txtpb", "--to=binpb", stdin=text)
        self.open("-t", "GraphDef", stdin=graph.data[:-3], status=1)
        self.page.click("#notes button")
        self.assertIn("but only 9 remain", self.text("#value"))
        self.assert_in_sight("#value")

    def test_the_keyboard_reaches_every_column_of_the_bytes(self):
        self.open(*SHELF, "shelf.binpb")
        self.page.press(*["Tab"] * 4)
        for offset in range(17):
            self.assertRegex(self.text("#cursor"), f"^offset {offset} ")
            self.assert_in_sight(".digits .cursor")
            self.assert_in_sight(".characters .cursor")
            self.page.press("ArrowRight")
        self.page.press("End")
        self.assert_in_sight(".characters .cursor")

    def test_the_search_and_the_record_are_in_sight_and_nothing_is_too_wide(self):
        self.open(*BOOK, "books.jsonl")
        self.search("books.jsonl:2 title")
        for selector in ("#query", "#found", "#theme", "#record", '.row[aria-selected="true"]'):
            self.assert_in_sight(selector)
        too_wide = self.page.each("html, main, #hex", "node.scrollWidth > node.clientWidth")
        self.assertEqual(too_wide, [False] * 3)


if __name__ == "__main__":
    unittest.main()
