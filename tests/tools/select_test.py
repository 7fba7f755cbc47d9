"""`--where`, `--skip` and `--tail`, and the rows of `select`."""

import csv
import io
import json
import os
import random
import struct
import unittest

from cli_case import BOOK, SHELF, CliCase, delimited, varint

CELLS = ("-s", "cells.proto", "-t", "Cells")
CELLS_SOURCE = """
syntax = "proto3";
import "google/protobuf/duration.proto";
import "google/protobuf/timestamp.proto";
message Cells {
  enum Colour { NONE = 0; RED = 1; }
  string text = 1;
  optional int64 signed = 2;
  uint64 unsigned = 3;
  float ratio = 4;
  Colour colour = 5;
  google.protobuf.Timestamp at = 6;
  google.protobuf.Duration took = 7;
  bytes blob = 8;
  repeated string tags = 9;
  map<string, int32> counts = 10;
  Cells child = 11;
  bool in = 12;
}
"""
# The words of each command that takes a range, and whose output names no file or record.
COMMANDS = [
    ("convert", "--to", "json"),
    ("get", "year"),
    ("uniq", "--to", "json"),
    ("select", "-e", "year"),
    ("show", "--to", "json"),
    ("stats",),
    ("check",),
]


def book(year):
    """With an entry in `copies` unless the year is a multiple of 7."""
    copies = b"\x2a\x05\x0a\x01a\x10\x01" if year % 7 else b""
    return b"\x0a\x01t\x18" + varint(year) + copies


def one_core():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


class Choosing(CliCase):
    def books(self, years, name="books.delimited"):
        return self.write(name, delimited(*map(book, years)))

    def years(self, *arguments, **options):
        outcome = self.dynmsg("get", *BOOK, "year", *arguments, **options)
        return [int(line) for line in outcome.lines], outcome.err

    def test_every_command_sees_only_the_chosen_records(self):
        self.books(range(1, 21))
        flags = ("--where", "year % 2 == 0", "--skip=1", "--tail=4", "books.delimited")
        self.books([14, 16, 18, 20], "chosen.delimited")
        for words in COMMANDS:
            with self.subTest(words):
                chosen = self.dynmsg(*words, *BOOK, *flags)
                expected = self.dynmsg(*words, *BOOK, "chosen.delimited")
                self.assertEqual((chosen.out, chosen.err), (expected.out, expected.err))
        for command in ("hash", "explain"):
            out = self.dynmsg(command, *BOOK, *flags).out
            names = [word for word in out.split() if word.startswith("books.")]
            self.assertEqual(names, [f"books.delimited:{n}" for n in (14, 16, 18, 20)])

    def test_the_flags_apply_in_order_to_all_files_together(self):
        files = [self.books(range(1, 5001), "a.delimited"), self.books([], "b.delimited")]
        files.append(self.books(range(5001, 9001), "c.delimited"))
        for step, skip, tail, limit in [
            (1, 4999, None, 3),
            (1, 0, 4002, 4),
            (3, 1665, None, None),
            (3, 2998, 5, None),
            (3, 3000, None, None),
            (1, 0, 0, None),
            (1, 0, 2**64 - 1, 2),
            (1, 2**64 - 1, 1, 1),
        ]:
            expected = list(range(step, 9001, step))[skip:]
            flags = [f"--skip={skip}", *([f"--where=year % {step} == 0"] if step > 1 else [])]
            if tail is not None:
                expected = expected[max(len(expected) - tail, 0) :]
                flags.append(f"--tail={tail}")
            if limit is not None:
                flags.append(f"--limit={limit}")
            with self.subTest(flags):
                self.assertEqual(self.years(*flags, *files)[0], expected[:limit])

    def test_tokens_page_through_the_matches(self):
        files = [self.books(range(1, 30), "a.delimited"), self.books(range(30, 60), "b.delimited")]
        for more, expected in [([], range(5, 60, 5)), (["--tail=8"], range(20, 60, 5))]:
            found, token = [], ""
            for _ in range(len(expected) // 3 + 1):
                flags = ("--where=year % 5 == 0", "--limit=3", "--resume-token", token, *more)
                page, err = self.years(*flags, *files)
                found += page
                token = "".join(err.split()[1:])
            self.assertEqual((found, token), (list(expected), ""))

    def test_a_tail_is_read_from_a_pipe_and_comes_before_a_cut(self):
        stream = delimited(*map(book, range(1, 7)))[:-1]
        years, err = self.years("--framing=delimited", "--tail=2", stdin=stream, status=2)
        self.assertEqual(years, [4, 5])
        self.assertIn("record 6", err)

    def test_a_filter_parses_only_what_it_reads_and_matches_are_parsed_whole(self):
        name = self.write("x.delimited", delimited(book(1), b"\x0a\x01\xff\x18\x02", book(3)))
        self.assertEqual(self.years("--where=year != 2", name)[0], [1, 3])
        self.fails("hash", *BOOK, "--where=year == 2", name, saying=["record 2", "UTF-8"])
        for flags in ([], ["--skip-errors"]):
            self.fails("hash", *BOOK, "--where=title == ''", *flags, name, saying="record 2")
        checked = self.dynmsg("check", *BOOK, "--where=title == 't'", name, status=1)
        self.assertIn("1 finding in 1 of 3 records", checked.err)

    def test_a_faulty_expression_is_refused_before_any_file_is_opened(self):
        caret = "1 < yaer\n    ^\n"
        for flags in (["hash", "--where"], ["select", "-e"]):
            saying = [flags[1], "did you mean year?", caret]
            self.fails(*flags, "1 < yaer", *BOOK, "absent.binpb", saying=saying)
        self.fails("hash", *BOOK, "--where=year", "books.jsonl", saying="bool")
        self.fails("hash", *BOOK, "--where", "", "books.jsonl", saying="--where")
        self.fails("convert", "--where=true", "books.jsonl", saying="-t TYPE")

    def test_an_evaluation_error_names_the_record_after_the_matches_before_it(self):
        years, err = self.years("--where=copies['a'] > 0", self.books(range(1, 20)), status=2)
        self.assertEqual(years, [1, 2, 3, 4, 5, 6])
        self.assertRegex(err, r"books.delimited: record 7.*\"a\".*\n.*--skip-errors")

    def test_skipped_errors_are_counted_exactly_on_any_number_of_cores(self):
        name = self.books(range(1, 20_001))
        for options in ({}, {"preexec_fn": one_core}):
            flags = ("--where=copies['a'] > 0", "--skip-errors", name)
            years, err = self.years(*flags, **options)
            self.assertTrue(years == [year for year in range(1, 20_001) if year % 7])
            self.assertRegex(err, "record 7,.*skipped 2857 records")
            self.assertIn("skipped 2 records", self.years(*flags, "--limit=13", **options)[1])
        rows = self.dynmsg("select", *BOOK, "-e", "copies['a'] + year", "--skip-errors", name)
        self.assertEqual(rows.lines[6:8], ["7", "9"])
        self.assertIn("skipped 2857 records", rows.err)

    def test_the_wrong_type_is_noticed_though_no_record_matches(self):
        name = self.write("x.binpb", b"\xfa\x07\x0aunknown to")
        for words in (["select", "--count"], ["select", "-e", "year"], ["hash"]):
            for where in ("year > 0", "year == 0"):
                outcome = self.dynmsg(*words, *BOOK, "--where", where, name)
                self.assertEqual(outcome.err.count("warning: "), 1, (words, where))

    def test_set_edits_the_matches_and_writes_every_record(self):
        name = self.books([6, 7, 8])
        self.dynmsg("set", *BOOK, "--where=year == 7", "year=14", name, "-o", name)
        self.assertEqual(self.read(name), delimited(book(6), book(14), book(8)))
        flags = ("--where=copies['a'] > 0", "--skip-errors", "year=1", name, "-o", name)
        self.assertIn("skipped 1 record", self.dynmsg("set", *BOOK, *flags).err)
        self.assertEqual(self.read(name), delimited(book(1), book(14), book(1)))
        unmatched = self.dynmsg("set", *SHELF, "--where=false", "name=x", "shelf.txtpb")
        self.assertEqual(unmatched.data, self.read("shelf.txtpb"))

    def test_a_filter_in_place_keeps_the_matches_and_drops_nothing_by_accident(self):
        name = self.books([6, 7, 8])
        in_place = ("convert", *BOOK, name, "-o", name)
        self.fails(*in_place, "--where=copies['a'] > 0", saying="record 2")
        self.fails(*in_place, "--where=copies['a'] > 0", "--skip-errors", saying="would lose")
        self.fails("select", *BOOK, name, "--to=csv", "-o", name, saying="also an input")
        self.assertEqual(self.read(name), delimited(book(6), book(7), book(8)))
        self.dynmsg(*in_place, "--where=year > 6")
        self.assertEqual(self.read(name), delimited(book(7), book(8)))


class Rows(CliCase):
    def select(self, records, *arguments, run=None, **options):
        self.write("cells.proto", CELLS_SOURCE)
        self.write("cells.jsonl", "".join(json.dumps(record) + "\n" for record in records))
        self.dynmsg("convert", *CELLS, "cells.jsonl", "-o", "cells.delimited")
        return (run or self.dynmsg)("select", *CELLS, "cells.delimited", *arguments, **options)

    def csv_rows(self, records, *arguments):
        out = self.select(records, "--to=csv", *arguments).out
        return list(csv.reader(io.StringIO(out, newline=""), strict=True))

    def test_each_kind_of_field_has_its_cell(self):
        record = {
            "text": "é",
            "signed": str(-(2**63)),
            "unsigned": str(2**64 - 1),
            "ratio": 0.1,
            "colour": "RED",
            "at": "2024-02-29T12:00:00.250Z",
            "took": "-1.500s",
            "blob": "AP8=",
            "tags": ["a", "b"],
            "counts": {"k": 1},
            "child": {"text": "c"},
            "in": True,
        }
        self.assertEqual(self.select([record], "--to=json").json(), record)
        names, full, unset = self.csv_rows([record, {}])
        self.assertEqual(names, list(record))
        cells = [
            value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
            for value in record.values()
        ]
        self.assertEqual(full, cells)
        self.assertEqual(unset, ["", "", "0", "0", "NONE", "", "", "", "[]", "{}", "", "false"])

    def test_numbers_have_the_shortest_digits_that_read_back(self):
        chance = random.Random(1)
        reals = [0.0, -0.0, 1e-4, 9.9e-5, 999_999.0, 999_999.5, 1e6, 0.9999999, 1 / 3]
        for digits in range(1, 9):
            for power in range(-10, 3):
                picked = [chance.randrange(-(10**digits), 10**digits) for _ in range(5)]
                reals += [float(f"{number}e{power}") for number in picked]
        wholes = [base + step for base in [10**n for n in range(19)] + [2**53] for step in (-1, 0)]
        wholes += [-whole for whole in wholes]
        records = [
            {"ratio": real, "signed": str(wholes[index % len(wholes)]), "text": repr(real)}
            for index, real in enumerate(reals)
        ]
        flags = ("-e", "ratio", "-e", "double(text)", "-e", "signed")

        def as_float(number):
            return struct.pack("f", float(number))

        for record, cells in zip(records, self.csv_rows(records, *flags)[1:], strict=True):
            stored = as_float(record["ratio"])
            forms = (f"{struct.unpack('f', stored)[0]:.{places}e}" for places in range(9))
            shortest = float(next(form for form in forms if as_float(form) == stored))
            expected = [repr(real).removesuffix(".0") for real in (shortest, record["ratio"])]
            self.assertEqual(cells, [*expected, record["signed"]])
        for record, line in zip(
            records, self.select(records, *flags, "--to=json").lines, strict=True
        ):
            whole = int(record["signed"])
            self.assertEqual(
                json.loads(line)["signed"], whole if abs(whole) < 2**53 else str(whole)
            )

    def test_each_character_is_escaped_wherever_it_stands(self):
        texts = [
            "a" * before + letter + "b" * after
            for letter in ',"\\\n\x1f\x7f ~é'
            for before in (*range(1, 10), 250, 300)
            for after in (0, 1, 9)
        ]
        records = [{"text": text} for text in texts]
        flags = [f"--expression=c{number}=text" for number in range(5)]
        self.assertEqual(self.csv_rows(records, *flags)[1:], [[text] * 5 for text in texts])
        lines = self.select(records, *flags, "--to=json").out.split("\n")[:-1]
        self.assertEqual([json.loads(line)["c4"] for line in lines], texts)
        self.assertNotRegex(self.select(records, *flags, "--to=table").out, "[\x1f\x7f]")

    def test_only_a_plain_path_is_empty_where_something_is_absent(self):
        paths = ["signed", "child.ratio", "tags[1]", "counts['k']", "text"]
        flags = [f"--expression={path}" for path in paths]
        self.assertEqual(self.select([{}], *flags, "--to=csv").lines[1], ',,,,""')
        as_json = self.select([{}], *flags, "--to=json").json()
        self.assertEqual(as_json, {**dict.fromkeys(paths), "text": ""})
        self.assertEqual(self.select([{}], "-e", "signed + 1").lines[1], "1")
        saying = ["record 2", "in the column n"]
        records = [{"counts": {"k": 1}}, {}]
        failed = self.select(
            records, "-e", "text", "-e", "n=counts['k'] + 1", run=self.fails, saying=saying
        )
        self.assertEqual(failed.out, "text\tn\n\t2\n")

    def test_no_text_moves_a_cell_or_loses_a_row(self):
        texts = ["a,b", 'say "x"', '"', "a\r\nb", "a\nb", "a\tb", "a\\tb", "", "a\0b", " a "]
        records = [{"text": text} for text in texts]
        flags = ("-e", "text", "-e", "1", "--raw-cells")
        self.assertEqual(self.csv_rows(records, *flags)[1:], [[text, "1"] for text in texts])
        lines = self.select(records, *flags).out.split("\n")[1:-1]
        unescaped = [line.split("\t")[0].encode().decode("unicode_escape") for line in lines]
        self.assertEqual((unescaped, {line.count("\t") for line in lines}), (texts, {1}))
        self.assertEqual(self.select([{}], "-e", "signed", "--to=csv").out, 'signed\r\n""\r\n')

    def test_a_formula_stays_text_and_a_number_stays_a_number(self):
        texts = ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", "\r=1", "  =1", "\uff1d1", '=A("a,b")']
        records = [{"text": text, "signed": -1} for text in texts]
        rows = self.csv_rows(records, "-e", "text", "-e", "signed", "--expression=-ratio")
        self.assertEqual(rows[0], ["text", "signed", "'-ratio"])
        self.assertEqual([row[:2] for row in rows[1:]], [["'" + text, "-1"] for text in texts])
        self.assertEqual(self.csv_rows(records, "-e", "text", "--raw-cells")[1], ["=1+1"])
        tsv = self.select([{"text": '"=1"', "blob": "+w=="}], "-e", "text", "-e", "blob")
        self.assertEqual(tsv.lines[1], "'\"=1\"\t'+w==")

    def test_a_name_is_told_from_a_comparison(self):
        words = ["a=1", "two words = 2", "1==1", "1 <= 2", "1!=2", "'x=y'", "b=1==1"]
        row = self.select([{}], "--to=json", *(f"--expression={word}" for word in words)).json()
        expected = {"a": 1, "two words": 2, "1==1": True, "1 <= 2": True, "1!=2": True}
        self.assertEqual(row, {**expected, "'x=y'": "x=y", "b": True})
        self.select([{}], "-e", "a=1", "-e", "a=2", run=self.fails, saying="two columns")
        self.select([{}], "-e", "1", "--count", run=self.fails, saying="-e does not apply")

    def test_a_terminal_gets_an_aligned_table_and_no_control_characters(self):
        records = [{"text": "日本語", "signed": 5}, {"text": "e\u0301\x1b\t"}, {"signed": -1000}]
        flags = ("-e", "text", "-e", "n=signed", "-e", "colour")
        table = self.select(records, *flags, run=self.on_terminal).lines
        self.assertEqual(table[0], "text         n  colour")
        self.assertEqual(table[1], "日本語       5  NONE")
        self.assertEqual(table[2], "e\u0301\\033\\t         NONE")
        self.assertEqual(table[3], "         -1000  NONE")
        as_csv = self.select(records, *flags, "--to=csv", run=self.on_terminal)
        self.assertEqual(as_csv.lines[2], "e\u0301\\033\t,,NONE")

    def test_a_table_repeats_its_header_when_it_must_widen(self):
        name = self.write("x.delimited", delimited(*[book(1)] * 20_000, book(123456)))
        lines = self.dynmsg("select", *BOOK, "-e", "year", "--to=table", name).lines
        self.assertEqual(lines[:2], ["year", "   1"])
        self.assertEqual((lines.count("  year"), lines[-1], len(lines)), (1, "123456", 20_004))

    def test_rows_from_a_pipe_are_answered_as_they_come(self):
        for form in ("table", "csv"):
            flags = ("--framing=delimited", "-e", "year", "--to", form)
            with self.start("select", *BOOK, *flags) as process:
                process.stdin.write(delimited(book(1818)))
                process.stdin.flush()
                lines = [process.stdout.readline().strip() for _ in range(2)]
            self.assertEqual(lines, [b"year", b"1818"])

    def test_the_name_of_the_output_tells_the_format(self):
        words = ("select", *BOOK, "-e", "title", "-e", "year", "--limit=1", "books.jsonl", "-o")
        for name, expected in [
            ("x.CSV", b"title,year\r\nFrankenstein,1818\r\n"),
            ("x.tsv", b"title\tyear\nFrankenstein\t1818\n"),
            ("x.jsonl", b'{"title":"Frankenstein","year":1818}\n'),
        ]:
            self.dynmsg(*words, name)
            self.assertEqual(self.read(name), expected)
        for name in ("x.json", "x.parquet", "x.binpb"):
            self.fails(*words, name, saying=".csv, .tsv or .jsonl")
        self.fails("report", *BOOK, "books.jsonl", "-o", "y.jsonl", saying="one in .html")

    def test_no_records_give_a_header_and_a_count_of_zero(self):
        for form, expected in [("csv", "text\r\n"), ("table", "text\n"), ("json", "")]:
            self.assertEqual(self.select([], "-e", "text", "--to", form).out, expected)
        self.assertEqual(self.select([], "--count").out, "0\n")
        self.assertEqual(self.select([{}] * 5, "--count", "--skip=1", "--tail=9").out, "4\n")


if __name__ == "__main__":
    unittest.main()
