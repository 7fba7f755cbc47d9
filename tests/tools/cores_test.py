"""Commands that share their work among cores give what one core gives."""

import os
import unittest

from cli_case import BOOK, SHELF, CliCase, delimited, varint

COUNT = 60_000  # Several batches.
STREAM = ("--framing", "delimited")


def text_field(number, content):
    return varint(number << 3 | 2) + varint(len(content)) + content


def book(index):
    return text_field(1, b"title %d" % index)


def one_core():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


@unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "needs two cores")
class Cores(CliCase):
    def both(self, *arguments, **options):
        shared = self.dynmsg(*arguments, **options)
        alone = self.dynmsg(*arguments, preexec_fn=one_core, **options)
        self.assertTrue(shared.data == alone.data, "standard output differs")
        self.assertEqual(shared.err, alone.err)
        return shared

    def books(self, replaced=None):
        records = ((replaced or {}).get(index, book(index)) for index in range(COUNT))
        return self.write("books.bin", delimited(*records))

    def test_output_is_in_input_order(self):
        titles = [f"title {index}" for index in range(COUNT)]
        name = self.books()
        self.assertTrue(self.both("get", *BOOK, *STREAM, "title", name).lines == titles)
        piped = self.both("get", *BOOK, *STREAM, "title", stdin=self.read(name))
        self.assertTrue(piped.lines == titles)
        as_json = self.both("convert", *BOOK, *STREAM, "--to", "json", name)
        self.assertTrue(as_json.lines == [f'{{"title":"{title}"}}' for title in titles])
        hashes = self.both("hash", *BOOK, *STREAM, name).lines
        self.assertTrue([line[34:] for line in hashes] == [f"{name}:{n + 1}" for n in range(COUNT)])
        self.assertEqual(self.both("get", *BOOK, *STREAM, "-c", "title", name).out, f"{COUNT}\n")

    def test_many_files_keep_their_order(self):
        padding = b"x" * 20_000
        names = [self.write(f"{n}.binpb", text_field(1, b"%d" % n + padding)) for n in range(200)]
        lines = self.both("get", *BOOK, "title", *names).lines
        self.assertEqual([line.rstrip("x") for line in lines], [str(n) for n in range(200)])

    def test_all_before_a_damaged_record_is_written_and_nothing_after(self):
        name = self.books({30_000: b"\x0a\x05ab"})
        outcome = self.both("get", *BOOK, *STREAM, "title", name, status=2)
        self.assertEqual((len(outcome.lines), outcome.lines[-1]), (30_000, "title 29999"))
        self.assertIn("record 30001", outcome.err)

    def test_all_before_a_cut_is_written(self):
        name = self.write("cut.bin", self.read(self.books())[:-3])
        outcome = self.both("hash", *BOOK, *STREAM, name, status=2)
        self.assertEqual(len(outcome.lines), COUNT - 1)

    def test_findings_and_omissions_of_all_batches_are_counted_in_order(self):
        unknown = {index: book(index) + b"\xf8\x07\x01" for index in range(5000, COUNT, 7000)}
        name = self.books(unknown)
        report = self.both("check", *BOOK, *STREAM, "--to", "json", name, status=1).json()
        self.assertEqual([found["record"] - 1 for found in report["findings"]], list(unknown))
        self.assertEqual(report["records"], COUNT)
        warning = self.both("convert", *BOOK, *STREAM, "--to", "json", name).err
        self.assertIn("left out 8 unknown fields", warning)
        self.assertIn("record 33001; and 3 more", warning)

    def test_a_path_that_appears_late_is_counted(self):
        late = {index: book(index) + b"\xf8\x07\x01" for index in (45_000, 59_000)}
        report = self.both("stats", *BOOK, *STREAM, "--to", "json", self.books(late)).json()
        counts = [(row["number"], row["count"], row["messages"]) for row in report["rows"]]
        self.assertEqual(counts, [(1, COUNT, COUNT), (127, 2, COUNT)])

    def test_duplicates_are_dropped_across_batches(self):
        name = self.books({index: book(index % 1000) for index in range(20_000, COUNT)})
        kept = self.both("uniq", *BOOK, *STREAM, name).data
        self.assertTrue(kept == delimited(*map(book, range(20_000))))

    def test_only_the_first_record_of_a_file_tells_of_a_wrong_type(self):
        foreign = text_field(99, b"mostly unknown")
        name = self.books(dict.fromkeys(range(1, COUNT), foreign))
        self.assertEqual(self.both("hash", *BOOK, *STREAM, name).err, "")
        other = self.write("other.bin", delimited(b"", foreign))
        warning = self.both("hash", *BOOK, *STREAM, name, other, other).err
        self.assertEqual(warning.count("warning: other.bin: record 2"), 1)

    def test_a_record_too_large_to_copy_keeps_its_place(self):
        shelves = [text_field(1, name) for name in (b"a", b"b" * (17 << 20), b"c")]
        name = self.write("shelves.bin", delimited(*shelves))
        lines = self.both("get", *SHELF, *STREAM, "name", name).lines
        self.assertEqual([line[0] for line in lines], ["a", "b", "c"])


if __name__ == "__main__":
    unittest.main()
