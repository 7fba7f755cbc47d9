"""Canonical bytes and fingerprints stay as the first release wrote them; see tests/released."""

import json
import unittest

from cli_case import SOURCE, CliCase

FOLDER = SOURCE / "tests/released"
ENTRY = ("-s", FOLDER / "stored.proto", "-t", "Entry")


class Released(CliCase):
    def test_canonical_bytes_and_fingerprints_are_unchanged(self):
        lines = (FOLDER / "fingerprints.jsonl").read_text().splitlines()
        self.assertEqual(len(lines), 17)
        for sample in map(json.loads, lines):
            with self.subTest(sample["name"], flags=sample["flags"]):
                file = self.write("entry.binpb", bytes.fromhex(sample["input"]))
                arguments = (*ENTRY, *sample["flags"], file)
                canonical = self.dynmsg("convert", "--canonical", *arguments)
                self.assertEqual(canonical.data.hex(), sample["canonical"])
                hashed = self.dynmsg("hash", *arguments)
                self.assertEqual(hashed.out.split()[0], sample["fingerprint"])


if __name__ == "__main__":
    unittest.main()
