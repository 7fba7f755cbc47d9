"""The page of dynmsg report: finding fields and records."""

import json
import struct
import unittest

from cli_case import BOOK
from page_case import PageCase


class StreamTest(PageCase):
    def setUp(self):
        super().setUp()
        books = [
            {"title": "the longest title of them all", "year": 1, "pages": 10},
            {"title": "second", "year": 2, "authors": ["someone"]},
            {"title": "third", "year": 3, "pages": 30},
        ]
        self.write("in/books.jsonl", "".join(json.dumps(book) + "\n" for book in books))
        self.open(*BOOK, "in/books.jsonl")
        self.page.press("End", "ArrowUp")

    def test_a_search_starts_in_the_current_record_and_the_footer_names_it(self):
        self.assertEqual(self.search("year"), "2 of 3")
        self.assertEqual(self.place(), ("record 2", "year", "2"))
        self.assertEqual(self.page.each("#record", "node.offsetWidth > 0"), [True])
        self.page.press("Enter")
        self.assertEqual(self.place(), ("record 3", "year", "3"))

    def test_a_field_that_the_record_lacks_is_found_elsewhere_only_on_request(self):
        self.assertEqual(self.search("pages"), "none in record 2, 2 elsewhere")
        self.assertEqual(self.text("#path"), "record 2")
        self.page.press("Enter")
        self.assertEqual(self.place(), ("record 3", "pages", "30"))

    def test_a_value_leads_to_the_record_that_has_it(self):
        self.search("third")
        self.assertEqual(self.place(), ("record 3", "title", '"third"'))

    def test_a_tile_stays_in_the_current_record(self):
        self.click_tile("title")
        self.assertEqual(self.place(), ("record 2", "title", '"second"'))
        self.click_tile("pages")
        self.assertEqual(self.place()[:2], ("record 2", "pages"))
        self.assertIn("Not in this record", self.text("#value"))
        self.page.click("#value button")
        self.assertEqual(self.place(), ("record 1", "pages", "10"))

    def test_arrow_keys_pass_the_tiles_that_the_record_lacks(self):
        self.click_tile("title")
        visited = set()
        for _ in range(4):
            visited.add(self.place()[:2])
            self.page.press("ArrowRight")
        self.assertEqual(
            visited, {("record 2", p) for p in ("title", "authors[0]", "year", "pages")}
        )

    def test_a_record_goes_by_the_name_that_other_commands_print(self):
        for query, place in [
            ("books.jsonl:3", ("", "record 3")),
            ("in/books.jsonl:1 year", ("record 1", "year")),
            ("record 2, authors[-1]", ("record 2", "authors[0]")),
        ]:
            self.assertEqual((self.search(query), self.place()[:2]), ("1 of 1", place))
        self.assertEqual(self.search("other.jsonl:1"), "no match")
        self.open(*BOOK, "in/books.jsonl", self.write("more.jsonl", '{"year": 4}\n'))
        self.search("more.jsonl:1.year")
        self.assertEqual(self.place(), ("more.jsonl:1", "year", "4"))


SAMPLE = """
syntax = "proto2";
message Sample {
  enum Colour { RED = 1; BLUE = 2; }
  repeated Sample parts = 1;
  optional Sample inner = 2;
  map<string, Sample> by_name = 3;
  map<sint32, string> by_id = 4;
  optional string text = 5;
  optional bytes data = 6;
  repeated float floats = 7 [packed = true];
  repeated sint64 numbers = 8 [packed = true];
  repeated Colour colours = 9 [packed = true];
  extensions 100;
}
extend Sample { optional int32 extra = 100; }
"""


class SearchTest(PageCase):
    def open_sample(self, *pieces):
        """Of one record that is made of these pieces, each in the text format or in bytes."""
        self.type = ("-s", self.write("sample.proto", SAMPLE), "-t", "Sample")
        convert = ("convert", *self.type, "--from=txtpb", "--to=binpb")
        parts = [self.dynmsg(*convert, stdin=p).data if isinstance(p, str) else p for p in pieces]
        self.open(*self.type, self.write("sample.binpb", b"".join(parts)))

    def test_a_path_finds_what_get_finds(self):
        self.open_sample(
            f"""parts {{ text: "a" }} parts {{ text: "b" parts {{ text: "c" }} }}
            inner {{ numbers: [-1, -9007199254740993] }} floats: {[n + 0.1 for n in range(400)]}
            by_name {{ key: "é [.]" value {{ text: "d" }} }} by_id {{ key: -5 value: "e" }}
            [extra]: 7""",
            "inner { numbers: [3, 4] }",
            b"\x3d" + struct.pack("<f", 0.5),  # One more float, not packed.
            b"\x4a\x03\x01\x09\x02",  # Colours, one of them unknown.
        )
        for path in [
            *("parts[*].text", "parts[-1].text ", " parts[1].parts[0].text", "..text"),
            *("floats[0]", "floats[399]", "floats[-1]", "colours[1]", "(extra)"),
            *("inner.numbers[1]", "inner.numbers[2]", "..numbers[-1]", "..<Sample>.text"),
            *("by_name['é [.]'].text", r'by_name["\303\251 [.]"].text', "by_name[*].text"),
            "by_id[-5]",
        ]:
            with self.subTest(path):
                lines = self.dynmsg(
                    "get", *self.type, "--paths", path.strip(), "sample.binpb"
                ).lines
                self.assertRegex(self.paste(path), f" of {len(lines)}$")
                found = []
                for _ in lines:
                    found.append("\t".join(self.place()[1:]).replace('\t"', "\t").rstrip('"'))
                    self.page.press("Enter")
                self.assertCountEqual(found, lines)
        for path in ("floats[401]", "parts[2].text", "inner[0]", "by_id[5]", "parts[0" * 2):
            self.assertEqual(self.paste(path), "no match", path)

    def test_an_element_of_a_packed_list_is_marked_in_the_bytes(self):
        self.open_sample("floats: [1, 2, 3]")
        self.search("floats[1]")
        self.assertEqual(self.text(".digits .body"), struct.pack("<f", 2).hex())

    def test_text_is_found_as_it_is_shown_and_as_it_reads(self):
        self.open_sample(r"""data: "Zürich 東京" text: 'say "hi"\nC:\\temp'""")
        for query, path in [
            *[("ZÜRICH", "data"), ("東京", "data"), (r"Z\303\274", "data")],
            *[('"hi" C', "text"), (r"C:\temp", "text"), (r"\"hi\"\n", "text")],
        ]:
            self.assertEqual((self.paste(query), self.text("#path")), ("1 of 1", path), query)

    def test_without_a_type_paths_go_by_number(self):
        self.open("shelf.binpb")
        self.search("2[1].3")
        self.assertEqual(self.text("#value"), "1859")


if __name__ == "__main__":
    unittest.main()
