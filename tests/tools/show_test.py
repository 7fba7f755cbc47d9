import json
import unittest

from cli_case import BOOK, SHELF, CliCase, delimited


class Show(CliCase):
    def test_what_is_shown_reads_back_equal(self):
        expected = self.dynmsg("hash", *SHELF, stdin=self.read("shelf.binpb")).out
        for to in ("txtpb", "json"):
            shown = self.dynmsg("show", *SHELF, "shelf.binpb", "--to", to).out
            self.assertEqual(self.dynmsg("hash", *SHELF, "--from", to, stdin=shown).out, expected)

    def test_each_of_several_records_is_shown_under_its_name(self):
        self.write("a.delimited", delimited(b"\x0a\x01a", b"", b"\x18\x07"))
        self.assertEqual(
            self.dynmsg("show", *BOOK, "a.delimited").out,
            '# a.delimited:1\ntitle: "a"\n# a.delimited:2\n# a.delimited:3\nyear: 7\n',
        )

    def test_several_records_in_json_are_documents_in_a_row(self):
        self.write("a.delimited", delimited(b"\x0a\x01a", b"\x18\x07"))
        lines = self.dynmsg("show", *BOOK, "a.delimited", "--to=json", "--indent=0").lines
        self.assertEqual(list(map(json.loads, lines)), [{"title": "a"}, {"year": 7}])

    def test_without_a_type_fields_are_shown_by_number(self):
        shown = self.dynmsg("show", stdin=b"\x08\x96\x01\x12\x0bhello world\x1b\x20\x05\x1c").out
        for part in ("1: 150", '2: "hello world"', "3 {", "  4: 5"):
            self.assertIn(part, shown)

    def test_without_a_type_damage_still_has_its_offset(self):
        self.assertRegex(self.fails("show", stdin=b"\x08\x01\x12\x09ab").err, r"byte [23]\b")

    def test_text_input_needs_a_type(self):
        self.fails("show", self.write("plain.txtpb", "year: 1"), saying="-t TYPE")

    def test_protobufs_own_types_need_no_schema(self):
        outcome = self.dynmsg("show", "-t", "FileDescriptorSet", stdin=b"\x0a\x03\x0a\x01a")
        self.assertEqual(outcome.lines, ["file {", '  name: "a"', "}"])

    def test_bare_nan_and_infinity_in_json_get_the_way_out(self):
        for word in ("NaN", "Infinity", "-Infinity"):
            arguments = ("show", "-t", "DoubleValue", "--from", "json")
            self.fails(*arguments, stdin=word, saying=f"put {word} in double quotes")
            self.dynmsg(*arguments, stdin=f'"{word}"')


if __name__ == "__main__":
    unittest.main()
