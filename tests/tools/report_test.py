"""The page of dynmsg report: its views, notes and limits."""

import json
import re
import unittest

from cli_case import BOOK, SHELF, delimited
from page_case import PageCase


def luminance(colour):
    """As WCAG defines it, of a computed CSS colour."""
    channels = [int(number) / 255 for number in re.findall(r"\d+", colour)[:3]]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


class ReportTest(PageCase):
    def test_text_that_looks_like_markup_stays_text(self):
        texts = [
            "</script><script>document.body.remove()</script>",
            "<!--<script>",
            "<img src=x onerror=document.body.remove()>",
            "&lt;b&gt; &amp; ${root} /* data */ ]]>",
        ]
        book = {"authors": texts, "copies": {"<h1>key</h1>": 1}}
        self.open(*BOOK, self.write("<img src=x>&amp;.json", json.dumps(book)))
        self.assertEqual(self.page.texts("#tree .content.text"), [f'"{text}"' for text in texts])
        self.assertEqual(self.labels()[-1], 'copies["<h1>key</h1>"]')
        self.assertIn('"<h1>key</h1>"', self.text(".tile"))
        self.assertEqual(self.page.texts("h1, title"), ["<img src=x>&amp;.json"] * 2)
        self.page.press("/", *"<img src=x o")
        self.assertEqual(self.text("#value"), f'"{texts[2]}"')
        self.assertEqual((self.page.texts("img"), len(self.page.texts("script"))), ([], 2))

    def test_the_tree_works_by_keyboard(self):
        self.open(*SHELF, "shelf.binpb")
        closed = ["shelf.binpb", "name", "books[0]", "books[1]", "checked"]
        self.assertEqual(self.labels(), closed)
        self.page.press("ArrowDown", "ArrowDown", "ArrowRight", "ArrowRight")
        self.assertEqual(
            (self.text("#path"), self.text("#value")), ("books[0].title", '"Frankenstein"')
        )
        self.page.press("ArrowLeft", "ArrowLeft")
        self.assertEqual(self.labels(), closed)
        self.page.press("Home", "*", "End")
        self.assertEqual(self.text("#path"), "checked.seconds")
        self.page.press("Home", "Enter")
        self.assertEqual(self.labels(), closed[:1])

    def test_tab_reaches_every_view(self):
        self.open(*SHELF, "shelf.binpb")
        reached = []
        for _ in range(5):
            reached.append(self.page.evaluate("document.activeElement.id"))
            self.page.press("Tab")
        self.assertEqual(reached, ["tree", "merge", "zoom-in", "treemap", "hex"])

    def test_search_finds_values_names_and_paths_in_closed_branches(self):
        self.open(*SHELF, "shelf.binpb")
        for query, found, paths in [
            ("DARWIN", "1 of 1", ["books[1].authors[0]"] * 2),
            ("year", "1 of 2", ["books[0].year", "books[1].year", "books[0].year"]),
            ("books[1].title", "1 of 1", ["books[1].title"]),
            ("zebra", "no match", []),
        ]:
            self.page.press("Escape", "/", *query)
            self.assertEqual(self.text("#found"), found)
            for path in paths:
                self.assertEqual(self.text("#path"), path)
                self.assertTrue(path.endswith(self.text('#tree [aria-selected="true"] .label')))
                self.page.press("Enter")

    def test_the_tree_and_the_bytes_follow_each_other(self):
        self.open(*SHELF, "shelf.binpb")
        content = self.read("shelf.binpb")
        self.assertEqual(self.text(".digits span"), content.hex())
        self.page.press("ArrowDown")
        self.assertEqual(
            (self.text(".digits .head"), self.text(".characters .body")), ("0a08", "Classics")
        )
        self.page.click(f'.digits [data-offset="{content.index(b"Shelley") + 6}"]')
        self.assertEqual(self.text("#path"), "books[0].authors[0]")
        self.page.press("ArrowRight")
        self.assertEqual(self.text("#path"), "books[0].year")

    def test_tiles_have_areas_in_proportion_and_lead_to_their_fields(self):
        book = {"title": "t" * 98, "authors": ["a" * 48, "b" * 98, "c" * 48, "d" * 98]}
        self.open(*BOOK, self.write("book.json", json.dumps(book)))
        areas = self.page.evaluate(
            "[...document.querySelectorAll('.tile')].map(t => t.offsetWidth * t.offsetHeight)"
        )
        self.assertEqual(self.page.texts(".tile"), ["authors[*]  300 B", "title  100 B"])
        self.assertAlmostEqual(areas[0] / areas[1], 3, delta=0.05)
        self.page.click(".tile")
        self.assertEqual(self.text("#path"), "authors[1]")
        self.page.press("ArrowRight")
        self.assertEqual(self.text("#path"), "title")
        self.page.click("#merge")
        self.assertEqual(len(self.page.texts(".tile")), 5)

    def test_the_treemap_zooms(self):
        self.open(*SHELF, "shelf.binpb")
        self.page.click(".tile")
        self.page.press("+")
        self.assertEqual(self.text("#zoomed"), "books[*]")
        self.assertNotIn("checked", self.text(".tile"))
        self.page.press("-")
        self.assertIn("books[*]", self.text(".tile"))

    def test_light_and_dark_follow_the_system_and_the_button_with_enough_contrast(self):
        def is_dark():
            style = "getComputedStyle(document.querySelector('{}')).{}"
            back = luminance(self.page.evaluate(style.format("body", "backgroundColor")))
            for selector in (".label", ".preview", ".content.text"):
                ink = luminance(self.page.evaluate(style.format(selector, "color")))
                self.assertGreater((max(ink, back) + 0.05) / (min(ink, back) + 0.05), 4.5)
            return back < 0.5

        self.open(*SHELF, "shelf.binpb")
        # Firefox's protocol cannot change the system's setting.
        for scheme in ("dark", "light") if hasattr(self.page, "prefer") else ():
            self.page.prefer(scheme)
            self.assertEqual(is_dark(), scheme == "dark")
        self.assertFalse(is_dark())
        self.page.click("#theme")
        self.assertTrue(is_dark())

    def test_only_the_rows_in_view_exist_and_scrolling_reaches_the_last(self):
        self.open(*BOOK, stdin=b"\x12\x03abc" * 20_000)
        self.assertLess(len(self.page.texts(".row")), 100)
        self.page.each("#tree, #hex", "node.scrollTop = node.scrollHeight")
        self.page.settle()
        self.assertEqual(self.labels()[-1], "authors[19999]")
        self.assertEqual(self.page.texts(".address")[-1], f"{100_000 - 16:08x}")
        self.assertEqual(self.text("#notes"), "")

    def test_a_large_record_loses_its_deepest_values_and_the_page_says_so(self):
        outcome = self.open(*SHELF, "shelf.binpb", "--max-values=6")
        self.page.press("*")
        self.assertEqual(
            self.labels()[1:],
            [
                "name",
                "books[0]",
                "title",
                "(omitted)",
                "books[1]",
                "(omitted)",
                "checked",
                "(omitted)",
            ],
        )
        self.assertIn("Shortened: the tree leaves out", self.text("#notes"))
        self.assertIn("the page is shortened", outcome.err)

    def test_the_hex_view_keeps_the_start_of_each_long_value(self):
        self.open(*BOOK, "--max-bytes=1k", stdin=b"\x0a" + delimited(b"t" * 5000) + b"\x18\x07")
        self.assertIn("Shortened: the hex view", self.text("#notes"))
        self.page.press("End")
        self.assertTrue(self.text(".digits span").endswith("----1807"))

    def test_later_records_of_a_long_stream_are_left_out_and_the_page_says_so(self):
        self.open(
            *BOOK, "--framing=delimited", "--max-values=4", stdin=delimited(*[b"\x18\x07"] * 5)
        )
        self.assertEqual(self.labels(), ["record 1", "year", "record 2"])
        self.assertIn("only the first 2 of 5 records", self.text("#notes"))

    def test_damage_is_shown_and_gives_status_1(self):
        self.open(*SHELF, stdin=self.read("shelf.binpb")[:20], status=1)
        self.page.click("#notes button")
        self.assertEqual(self.text("#path"), "books[0].title")
        self.assertIn("but only 6 remain", self.text("#value"))
        self.open(*BOOK, "--framing=delimited", stdin=b"\x02\x18\x07\x09a", status=1)
        self.assertIn("Damaged: standard input: record 2", self.text("#notes"))
        self.assertIn("may be cut short", self.text("#notes"))

    def test_one_cut_is_one_fault_however_many_messages_it_shortens(self):
        text = 'node { name: "?" } node { attr { key: "k" value { s: "a long value" } } }'
        graph = self.dynmsg("convert", "-t", "GraphDef", "--from=txtpb", "--to=binpb", stdin=text)
        self.open("-t", "GraphDef", stdin=graph.data[:-3], status=1)
        self.assertRegex(self.text("#notes"), "go to 1 fault. It is at byte 14: .*may be cut short")
        self.page.click("#notes button")
        self.assertEqual(self.text("#path"), 'node[1].attr["k"].s')
        self.assertIn("may be cut short", self.text("#value"))
        self.open("-t", "GraphDef", stdin=graph.data[:-3].replace(b"?", b"\xff"), status=1)
        self.assertIn("go to 2 faults", self.text("#notes"))

    def test_a_stream_that_was_read_as_one_record_gets_the_hint(self):
        self.open(*BOOK, stdin=delimited(*[b"\x0a\x05title"] * 9), status=1)
        self.assertIn("--framing delimited", self.text("#notes"))

    def test_a_page_of_some_records_says_that_it_is_partial(self):
        outcome = self.open(*BOOK, "books.jsonl", "--limit=1")
        self.assertIn("Partial: reading stopped at --limit 1", self.text("#notes"))
        self.open(*BOOK, "books.jsonl", "--resume-token", outcome.err.split()[-1])
        self.assertIn("Partial: the records before", self.text("#notes"))
        self.open(*BOOK, "books.jsonl", "--where", "title != '<b>'", "--skip=1", "--tail=1")
        for note in ("only the records where title != '<b>' are", "--skip 1 ", "--tail 1 "):
            self.assertIn("Partial: " + note, self.text("#notes"))
        for arguments in [
            (*BOOK, "books.jsonl", "--limit=99"),
            (*SHELF, "shelf.binpb", "--limit=1"),
        ]:
            self.open(*arguments)
            self.assertNotIn("Partial", self.text("#notes"))

    def test_a_zoomed_treemap_follows_the_selection(self):
        self.open(*SHELF, "shelf.binpb")
        self.click_tile("books[*]")
        self.page.press("+")
        for query, zoomed, tile in [
            ("books[1].title", "books[*]", "title"),
            ("checked.seconds", "checked", "seconds"),
            ("name", "shelf.binpb", "name"),
        ]:
            self.page.press("/", *query)
            self.assertEqual(self.text("#zoomed"), zoomed)
            self.assertRegex(self.text('.tile[aria-selected="true"]'), f"^{tile}")
            self.page.press("Escape")

    def test_arrow_keys_pass_a_map_entry_that_has_only_a_key(self):
        self.open(*BOOK, stdin=b"\x2a\x09\x0a\x07central\x18\x07")
        self.page.click(".tile")
        self.assertEqual(self.text("#path"), 'copies["central"]')
        self.page.press("ArrowRight")
        self.assertEqual(self.text("#path"), "year")

    def test_a_fields_number_does_not_run_into_its_size(self):
        self.open(stdin=b"\x0a" + delimited(b"a " * 154 + b"a"))
        self.assertEqual(self.page.texts(".tile"), ["field 1 (312 B)"])

    def test_a_reload_keeps_the_place(self):
        def state():
            shown = self.page.texts("#record, #path, #found, #zoomed, #theme, .label, .tile")
            return shown, self.page.each("input", "[node.value, node.checked]")

        self.open(*BOOK, "books.jsonl")
        fresh = state()
        self.page.click("#theme")
        self.page.click("#merge")
        self.search("record 2")
        self.page.press("Escape", "*", "ArrowDown")
        self.page.click("#zoom-in")
        before = state()
        self.assertEqual(self.place()[:2], ("record 2", "title"))
        self.page.reload()
        self.assertEqual(state(), before)
        self.assertNotEqual(before, fresh)

        self.dynmsg("report", *SHELF, "shelf.binpb", "-o", "page.html")
        self.page.reload()
        self.assertEqual(self.text("#path"), "shelf.binpb")

    def test_without_a_type_guesses_are_marked(self):
        self.open("shelf.binpb")
        self.assertEqual(self.page.texts(".guess")[:2], ["string?", "message?"])

    def test_a_wrong_type_gives_a_warning_and_unknown_fields(self):
        outcome = self.open(*BOOK, stdin=b"\x78\x01")
        self.page.press("End")
        self.assertIn("unknown field", self.text("#facts"))
        self.assertIn("unknown fields to library.Book", outcome.err)

    def test_a_search_leaves_open_only_the_way_to_its_match(self):
        self.open(*SHELF, "shelf.binpb")
        self.page.press("/", *"seconds")
        self.assertEqual(self.labels()[2:], ["books[0]", "books[1]", "checked", "seconds"])

    def test_an_empty_input_gives_a_page_too(self):
        self.open(*BOOK, "--framing=delimited")
        self.assertEqual(self.text("#summary"), "0 records \u00b7 0 bytes")
        self.open(*BOOK)
        self.page.press("ArrowDown", "ArrowRight", "Tab", "Tab", "Tab", "+", "End", "Tab", "End")
        self.assertEqual(self.labels(), ["standard input"])


if __name__ == "__main__":
    unittest.main()
