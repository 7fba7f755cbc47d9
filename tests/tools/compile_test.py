"""dynmsg compile, and the ways in which a schema reaches the other commands."""

import gzip
import subprocess
import unittest

from cli_case import SOURCE, CliCase

CASES = SOURCE / "tests/descriptors/sources"
LIBRARY = ("-s", "library.proto")


class CompileTest(CliCase):
    def test_a_set_has_comments_only_on_request(self):
        self.write("a.proto", 'syntax = "proto3";\n// A crossing.\nmessage Trip {}')
        self.dynmsg("compile", "-s", "a.proto", "-o", "bare.binpb")
        self.dynmsg("compile", "-s", "a.proto", "--source-info", "-o", "full.binpb")
        self.assertEqual(self.read("bare.binpb"), b'\n\x19\n\x07a.proto"\x06\n\x04Tripb\x06proto3')
        self.assertIn("A crossing.", self.dynmsg("describe", "-s", "full.binpb", "Trip").out)

    def test_a_set_reads_back_under_every_name(self):
        for source in sorted(CASES.glob("*.proto")):
            binary = self.dynmsg("compile", "-s", source).data
            for name in ("s.desc", "s.binpb.gz", "s.binpb.zst", "s.json", "s.txtpb", "S.JSON.GZ"):
                with self.subTest(source=source.name, name=name):
                    self.dynmsg("compile", "-s", source, "-o", name)
                    self.dynmsg("describe", "-s", name, "-s", source)  # Copies must agree.
            self.write("s.binpb", binary)
            self.dynmsg("compile", "-s", "s.binpb", "-o", "s.binpb")
            self.assertEqual(self.read("s.binpb"), binary)

    def test_an_output_that_would_not_load_is_refused(self):
        source = self.read("library.proto")
        for name in ("library.proto", "set.jsonl", "set.tfrecord", "set.parquet"):
            self.fails("compile", *LIBRARY, "-o", name)
        self.assertEqual(self.read("library.proto"), source)
        self.on_terminal("compile", *LIBRARY, status=2)

    def test_a_set_comes_from_standard_input_and_may_be_compressed(self):
        plain = self.dynmsg("compile", *LIBRARY).data
        zstd = subprocess.check_output(["zstd", "-c"], input=plain)
        expected = self.dynmsg("describe", *LIBRARY).out
        for data in (plain, gzip.compress(plain), zstd):
            self.assertEqual(self.dynmsg("describe", "-s", "-", stdin=data).out, expected)
        self.fails("describe", "-s", "-", saying=["standard input", "empty"])
        self.fails("describe", "-s", "-", stdin=plain[:-3], saying=["byte ", "cut short"])
        self.fails("show", "-s", "-", "-t", "Book", stdin=plain, saying="both the schema and")

    def test_a_bare_file_descriptor_loads(self):
        self.write("file.pb", b'\n\x07a.proto"\x06\n\x04Trip')
        self.assertEqual(self.dynmsg("describe", "-s", "file.pb").out, "message Trip\n")

    def test_errors_come_together_each_with_its_line_and_a_caret(self):
        self.write("a.proto", 'syntax = "proto3";\nmessage A {\n\tNope a = 1;\n  int32 b = 0;\n}\n')
        self.assertEqual(
            self.fails("compile", "-s", "a.proto").err.splitlines(),
            [
                'error: a.proto: line 3, column 2, A.a: no type named "Nope"',
                "  3 |  Nope a = 1;",
                "    |  ^",
                "error: a.proto: line 4, column 13, A.b: the number 0 is not within 1 to 536870911",
                "  4 |   int32 b = 0;",
                "    |             ^",
            ],
        )

    def test_errors_stop_at_the_cap_and_source_stays_text(self):
        self.write("a.proto", "message A {\n" + "x; /* \x1b[2J */\n" * 1000 + "}")
        errors = self.fails("compile", "-s", "a.proto").err
        self.assertEqual(errors.count("error: "), 20)
        self.assertNotIn("\x1b", errors)

    def test_an_enum_value_has_its_own_json_name(self):
        self.dynmsg("compile", "-s", CASES / "edition2026.proto", "-o", "set.binpb")
        self.write("trip.txtpb", "side: SIDE_LEFT turns: [SIDE_RIGHT, SIDE_UNKNOWN]")
        self.write("trip.json", '{"side": "SIDE_LEFT", "turns": ["star\\"board", 0]}')
        for schema in (CASES / "edition2026.proto", "set.binpb"):
            for data in ("trip.txtpb", "trip.json"):
                self.assertEqual(
                    self.dynmsg("convert", "-s", schema, "-t", "Trip", "--to", "json", data).json(),
                    {"side": "port", "turns": ['star"board', "SIDE_UNKNOWN"]},
                )

    def test_compat_finds_a_changed_json_name_of_an_enum_value(self):
        old = CASES / "edition2026.proto"
        new = self.write("new.proto", old.read_text().replace('"port"', '"left"'))
        self.assertIn(
            "SIDE_LEFT: its JSON name changed", self.dynmsg("compat", old, new, status=1).out
        )
        self.dynmsg("compat", old, old)

    def test_printed_source_compiles_to_the_same_set(self):
        for source in sorted(CASES.glob("edition*.proto")):
            printed = self.dynmsg("describe", "-s", source, source.name).out
            self.dynmsg("compile", "-s", source, "-o", "set.binpb")
            self.dynmsg("describe", "-s", "set.binpb", "-s", self.write(source.name, printed))

    def test_describe_takes_a_method_in_each_spelling(self):
        schema = ("-s", CASES / "options2.proto")
        for name in ("Go", "Harbour.Go", "ferry.deck.Harbour/Go", "/ferry.deck.Harbour/Go"):
            text = self.dynmsg("describe", *schema, name).out
            for part in ("// Leading a method.", "rpc Go(stream Trip)", "message Trip {"):
                self.assertIn(part, text)
        method = self.dynmsg("describe", *schema, "Go", "--to", "json").json()
        self.assertEqual((method["kind"], method["input"]), ("method", "ferry.deck.Trip"))
        self.assertEqual(method["options"], {"[ferry.deck.kinds]": ["FAST", "SLOW"]})

    def test_describe_gives_custom_options_in_json(self):
        trip = self.dynmsg("describe", "-s", CASES / "plain3.proto", "Trip", "--to", "json").json()
        self.assertEqual(trip["fields"][1]["options"], {"[ferry.rank]": 0})
        self.assertNotIn("options", trip["fields"][2])

    def test_describe_folds_protobufs_own_types_on_a_terminal(self):
        schema = ("-s", CASES / "plain3.proto")
        own = self.dynmsg("describe", *schema).out.count(" google.protobuf.")
        folded = self.on_terminal("describe", *schema).out
        self.assertIn("ferry.Trip", folded)
        self.assertIn(f"and {own} in google.protobuf", folded)
        self.assertNotIn("google.protobuf.Timestamp", folded)
        self.assertIn("Timestamp", self.on_terminal("describe", *schema, "google.protobuf").out)


if __name__ == "__main__":
    unittest.main()
