"""Once a command is under way, it allocates nothing for a record."""

import json
import os
import unittest

from cli_case import BOOK, CliCase

EXAMPLE = ("-t", "Example")


def book(index):
    return {"title": f"a title too long for a short string {index}", "year": index, "genre": 1}


def example(index):
    feature = {f"feature {n}": {"floatList": {"value": [index / 7, n]}} for n in range(4)}
    return {"features": {"feature": feature}}


def one_core():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


class Allocations(CliCase):
    def allocations(self, *arguments, **options):
        counter = {"LD_PRELOAD": os.path.abspath(os.environ["DYNMSG_ALLOCATION_COUNTER"])}
        return int(self.dynmsg(*arguments, env=counter, **options).err.split("allocations: ")[1])

    def records(self, name, type, make, count):
        """Two files, of `count` records and of twice as many."""
        lines = "".join(json.dumps(make(index)) + "\n" for index in range(100))
        self.dynmsg("convert", *type, self.write("source.jsonl", lines), "-o", name)
        stream = self.read(name) * (count // 100)
        return self.write("1" + name, stream), self.write("2" + name, stream * 2)

    def check_commands(self, type, path, short, long, count):
        column = path.removesuffix("[*]")
        for command in (
            ["check"],
            ["get", path],
            ["get", "--names", path],
            ["hash"],
            ["uniq"],
            ["select", "--count", "--where", f"size({column}) > 0"],
            ["select", "-e", column, "-e", f"size({column}) + 1", "--to", "csv"],
            ["convert", "--to", "json"],
            ["convert", "--to", "txtpb"],
            ["convert", "--canonical"],
        ):
            with self.subTest(command):
                alone = [
                    self.allocations(*command, *type, file, preexec_fn=one_core)
                    for file in (short, long)
                ]
                self.assertGreater(alone[0], 0)
                # A buffer may still double, as the names of the records grow.
                self.assertLessEqual(alone[1] - alone[0], 4)
                # Each further job allocates what the first did.
                self.assertLess(self.allocations(*command, *type, long) - alone[1], count // 5)

    def test_flat_records(self):
        files = self.records("books.delimited", BOOK, book, 10_000)
        self.check_commands(BOOK, "title", *files, 10_000)

    def test_examples(self):
        files = self.records("examples.tfrecord", EXAMPLE, example, 5000)
        path = 'features.feature["feature 2"].float_list.value[*]'
        self.check_commands(EXAMPLE, path, *files, 5000)


if __name__ == "__main__":
    unittest.main()
