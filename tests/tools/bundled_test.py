"""The bundled TensorFlow schemas, and the frozen ones beside them."""

import struct
import unittest

from cli_case import SOURCE, CliCase, delimited

FROZEN = SOURCE / "descriptors/frozen/tensorflow-2.8"


def field(number, *parts):
    return bytes([number << 3 | 2]) + delimited(b"".join(parts))


class BundledTest(CliCase):
    def get(self, type_name, path, content):
        outcome = self.dynmsg("get", "-t", type_name, path, stdin=content)
        self.assertEqual(outcome.err, "")
        return outcome.lines

    def test_a_sequence_example_reads(self):
        def number(value):
            return field(3, field(1, bytes([value])))

        context = field(1, field(1, b"id"), field(2, number(7)))
        steps = field(1, field(1, b"x"), field(2, field(1, number(1)), field(1, number(2))))
        content = field(1, context) + field(2, steps)
        for path, values in [
            ('context.feature["id"]', ["7"]),
            ('feature_lists.feature_list["x"].feature[*]', ["1", "2"]),
        ]:
            self.assertEqual(
                self.get("SequenceExample", path + ".int64_list.value", content), values
            )

    def test_a_saved_model_reads(self):
        content = b"\x08\x01" + field(2, field(1, field(4, b"serve")))
        self.assertEqual(self.get("SavedModel", "saved_model_schema_version", content), ["1"])
        self.assertEqual(
            self.get("SavedModel", "meta_graphs[0].meta_info_def.tags", content), ["serve"]
        )

    def test_an_event_reads(self):
        value = field(1, field(1, b"loss"), b"\x15" + struct.pack("<f", 0.25))
        self.assertEqual(self.get("Event", "..simple_value", field(5, value)), ["0.25"])

    def test_short_names_prefer_other_types_to_the_extras(self):
        self.write("mine/event.proto", 'syntax = "proto3"; package acme; message Event {}')
        for name, full_name in [
            ("Event", "acme.Event"),
            ("Value", "google.protobuf.Value"),
            ("Int64List", "tensorflow.Int64List"),
            ("tensorflow.Event", "tensorflow.Event"),
        ]:
            outcome = self.dynmsg("describe", name, env={"DYNMSG_SCHEMA_PATH": "mine"})
            self.assertIn(f"// {full_name}, in ", outcome.out)

    def test_the_frozen_schemas_keep_a_fingerprint_that_newer_fields_change(self):
        def name_and_id(name):
            return field(5, field(1, name), b"\x11" + struct.pack("<Q", 1))

        # Canonical bytes sort a map's entries, but only in a field that the schema knows.
        content = field(5, name_and_id(b"b"), name_and_id(b"a"))
        command = ("hash", "-t", "GraphDef", self.write("graph.binpb", content))
        stored = "2d608e18f3ec742e9f43c6ea91452766"
        self.assertIn(stored, self.dynmsg(*command, "-s", FROZEN).out)
        self.assertIn(stored, self.dynmsg(*command, env={"DYNMSG_SCHEMA_PATH": str(FROZEN)}).out)
        self.assertNotIn(stored, self.dynmsg(*command).out)


if __name__ == "__main__":
    unittest.main()
