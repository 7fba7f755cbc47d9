"""The bundled TensorFlow schemas against TensorBoard's descriptors, and on real files."""

import ast
import os
import re
import subprocess
import unittest
from pathlib import Path

from cli_case import SOURCE, CliCase, delimited, outside_data

BUNDLED = SOURCE / "descriptors/bundled"
FROZEN = SOURCE / "descriptors/frozen/tensorflow-2.8"
DATA = outside_data("data")
# `bash .ci/run install` puts it there.
TENSORBOARD = outside_data(
    Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dynmsg/tensorboard-2.20.0"
)

TYPES_THAT_TENSORBOARD_LACKS = {
    *("Example", "Features", "Features.FeatureEntry", "Feature"),
    *("BytesList", "FloatList", "Int64List"),
    *("SequenceExample", "FeatureLists", "FeatureLists.FeatureListEntry", "FeatureList"),
    "SavedModel",
}
MEMBERS_THAT_TENSORBOARD_LACKS = {
    # Newer than it.
    "DataType": [
        "DT_FLOAT4_E2M1FN",
        "DT_FLOAT8_E8M0FNU",
        "DT_FLOAT4_E2M1FN_REF",
        "DT_FLOAT8_E8M0FNU_REF",
    ],
    # Withdrawn, but older checkpoints have it.
    "TrackableObjectGraph.TrackableObject.SerializedTensor": ["optional_restore"],
}


def tensorboard_set():
    """The descriptors that its generated Python holds, read without running it."""
    files = [
        node.args[0].value
        for path in sorted(TENSORBOARD.glob("**/tensorboard/compat/proto/*_pb2.py"))
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "AddSerializedFile"
    ]
    return b"".join(b"\x0a" + delimited(file) for file in files)


def definitions(descriptor_set):
    """For each type's name without its package: all that bears on its members' meaning."""
    types = {}

    def add(scope, prefix, syntax):
        for enum in scope.get("enumType", []):
            types[prefix + enum["name"]] = {v["name"]: (v["number"], syntax) for v in enum["value"]}
        for message in scope.get("messageType", []) + scope.get("nestedType", []):
            types[prefix + message["name"]] = {
                field["name"]: (
                    *(field["number"], field["label"], field["type"], syntax),
                    re.sub(r"^\.tensor(flow|board)\.", "", field.get("typeName", "")),
                    "oneofIndex" in field and message["oneofDecl"][field["oneofIndex"]]["name"],
                    field.get("options", {}).get("packed", syntax == "proto3"),
                    field.get("defaultValue"),
                )
                for field in message.get("field", [])
            }
            add(message, f"{prefix}{message['name']}.", syntax)

    for file in descriptor_set["file"]:
        add(file, "", file.get("syntax", "proto2"))
    return types


class RealTensorflowTest(CliCase):
    def as_json(self, name):
        return self.dynmsg("convert", "-t", "FileDescriptorSet", name, "--to=json")

    def test_the_bundled_definitions_are_tensorboards(self):
        sources = sorted(BUNDLED.glob("tensorflow/**/*.proto"))
        subprocess.run(
            ["protoc", f"-I{BUNDLED}", "-oours.binpb", *sources], cwd=self.folder, check=True
        )
        ours = definitions(self.as_json("ours.binpb").json())
        theirs = definitions(self.as_json(self.write("theirs.binpb", tensorboard_set())).json())
        self.assertEqual(ours.keys() - theirs.keys(), TYPES_THAT_TENSORBOARD_LACKS)
        for name, members in MEMBERS_THAT_TENSORBOARD_LACKS.items():
            for member in members:
                del ours[name][member]
        for name in ours.keys() & theirs.keys():
            self.assertEqual(ours[name], theirs[name], name)

    def test_a_users_copies_of_tensorflows_files_load_beside_the_bundled_ones(self):
        renamed = self.as_json(self.write("theirs.binpb", tensorboard_set())).out
        renamed = renamed.replace("tensorboard/compat/proto", "tensorflow/core/framework")
        self.write("own.json", renamed.replace("tensorboard", "tensorflow"))
        for name, folder in [
            ("GraphDef", "core/framework/"),
            ("Event", "core/framework/"),
            ("Example", ""),
            ("SequenceExample", "extras/"),
        ]:
            outcome = self.dynmsg("describe", name, env={"DYNMSG_SCHEMA_PATH": "own.json"})
            self.assertRegex(
                outcome.lines[0], rf"tensorflow\.{name}, in tensorflow/{folder}\w+\.proto"
            )

    def test_the_frozen_and_the_bundled_schemas_give_the_stored_fingerprints(self):
        # From a separate implementation of canonical bytes over Python protobuf.
        for name, type_name, fingerprint in [
            ("objgraph-keras", "TrackableObjectGraph", "6972bcc93bf7b06fa28263e3e70ee14b"),
            ("runmeta-tfprof", "RunMetadata", "b250a81b38276c6ee9340461726e5402"),
            ("graphdef-taxi", "GraphDef", "0e19769923d15e58fee7456f5227b74d"),
        ]:
            for schema in (("-s", FROZEN), ()):
                outcome = self.dynmsg("hash", *schema, "-t", type_name, DATA / f"{name}.binpb")
                self.assertIn(fingerprint, outcome.out)


if __name__ == "__main__":
    unittest.main()
