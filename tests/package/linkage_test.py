"""No file of ours holds or loads protobuf or Abseil, so a host may have any version of them."""

import os
import re
import subprocess
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("DYNMSG_BUILD_DIR", SOURCE / "build"))


def traces_of_protobuf(path):
    """The libraries that the file loads, even through others, and its symbols, that are theirs."""
    symbols = subprocess.check_output(["nm", "--demangle", path], text=True)
    traces = re.findall(r"\b(?:google::protobuf|absl)::\w+", symbols)
    if Path(path).suffix != ".a":
        loaded = subprocess.check_output(["ldd", path], text=True)
        traces += re.findall(r"^\s*(lib(?:proto|absl|upb)\S*)", loaded, re.MULTILINE)
    return set(traces)


class Linkage(unittest.TestCase):
    def test_the_libraries_and_the_program_are_free_of_protobuf(self):
        libraries = [*BUILD.glob("libdynmsg*.so"), *BUILD.glob("libdynmsg*.a")]
        self.assertGreaterEqual(len(libraries), 2)
        for path in [*libraries, BUILD / "tools/cli/dynmsg"]:
            self.assertEqual(traces_of_protobuf(path), set(), path)

    def test_generated_code_is_not(self):
        generated = BUILD / "tests/generated/libgenerated_classes.a"
        if not generated.exists():
            self.skipTest("the build has no protoc")
        self.assertIn("google::protobuf::Message", traces_of_protobuf(generated))


if __name__ == "__main__":
    unittest.main()
