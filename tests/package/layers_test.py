"""Includes point one way: a folder uses only itself and the layers below it."""

import os
import re
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]

# From the lowest up. A new folder of the library needs a place here.
RUNTIME = (
    "message wire compare specialize json text io schema stream scan path diff compat inspect "
    "report arrow registry capi query rules remote"
)
LAYERS = ["include", "runtime/base"]
LAYERS += [f"descriptors/{name}" for name in ("source", "input", "link", "layout")]
LAYERS += ["descriptors"]
LAYERS += [f"runtime/{name}" for name in RUNTIME.split()]


def layer_of(path):
    folders = Path(path).parent.parts
    return "/".join(folders[: 2 if folders[0] in ("descriptors", "runtime") else 1])


def included_files(path, text):
    """Their paths in the checkout. Those of the system and of a tool's own folders are left out."""
    for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', text, re.MULTILINE):
        beside = os.path.normpath(Path(path).parent / name)
        if ".." in name or (SOURCE / beside).is_file():
            yield beside
        elif name.startswith(("descriptors/", "runtime/", "tests/", "tools/")):
            yield name


def may_include(user, used):
    if user == "tools":
        return used in ("include", "tools")
    return user in LAYERS and used in LAYERS[: LAYERS.index(user) + 1]


def violations(path, text):
    return [
        f"{path} includes {name}"
        for name in included_files(path, text)
        if not may_include(layer_of(path), layer_of(name))
    ]


def sources():
    for folder in ("include", "descriptors", "runtime", "tools"):
        for path in sorted((SOURCE / folder).rglob("*")):
            if path.suffix in (".c", ".cpp", ".h", ".hpp"):
                yield path.relative_to(SOURCE)


class Layers(unittest.TestCase):
    maxDiff = None

    def test_the_rule_refuses_what_points_upward(self):
        for path, name in [
            ("runtime/wire/a.cpp", '"runtime/json/a.hpp"'),
            ("runtime/wire/a.cpp", "<runtime/json/a.hpp>"),
            ("runtime/wire/a.cpp", '"../json/a.hpp"'),
            ("runtime/wire/a.cpp", '"tests/support/a.hpp"'),
            ("runtime/base/a.hpp", '"descriptors/link/a.hpp"'),
            ("descriptors/link/a.cpp", '"runtime/message/a.hpp"'),
            ("descriptors/source/a.cpp", '"descriptors/link/a.hpp"'),
            ("include/dynmsg/a.hpp", '"runtime/base/a.hpp"'),
            ("tools/cli/a.cpp", '"runtime/base/a.hpp"'),
        ]:
            self.assertEqual(len(violations(path, f"#include {name}")), 1, (path, name))

    def test_every_folder_has_its_place(self):
        self.assertLessEqual({layer_of(path) for path in sources()}, {*LAYERS, "tools"})

    def test_no_folder_includes_a_later_one(self):
        texts = {path: (SOURCE / path).read_text() for path in sources()}
        self.assertGreater(len(texts), 100)
        self.assertEqual([line for item in texts.items() for line in violations(*item)], [])


if __name__ == "__main__":
    unittest.main()
