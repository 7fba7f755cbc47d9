"""The example programs, get and uniq on real ND4J and TensorFlow files.

The counts come from a separate implementation over Python protobuf.
"""

import unittest

from cli_case import SOURCE, outside_data
from example_case import ExampleCase

DATA = outside_data("data")
TENSORFLOW_RULES = DATA / "nd4j-tensorflow-ruleset.pbtxt"
ONNX_RULES = DATA / "nd4j-onnx-ruleset.pbtxt"


class RealFiles(ExampleCase):
    def count(self, type_name, path, file):
        return int(self.dynmsg("get", "-t", type_name, "--count", path, file).out)

    def test_rule_sets_have_their_known_numbers_of_transformer_args(self):
        lines = self.example("transformer_args", TENSORFLOW_RULES, ONNX_RULES).lines
        self.assertIn(f"{TENSORFLOW_RULES}: 358 TransformerArgs, 104 distinct", lines)
        self.assertIn(f"{ONNX_RULES}: 174 TransformerArgs, 67 distinct", lines)
        self.assertEqual(lines[-1], "10 shared, 161 distinct in both files together")
        for files, counts in {
            (TENSORFLOW_RULES,): "358 records, 104 distinct",
            (ONNX_RULES,): "174 records, 67 distinct",
            (TENSORFLOW_RULES, ONNX_RULES): "532 records, 161 distinct",
        }.items():
            get = ("get", "-t", "MappingDefinitionSet", "..<TransformerArgs>")
            self.dynmsg(*get, *files, "-o", "args.tfrecord")
            outcome = self.dynmsg("uniq", "-t", "TransformerArgs", "--count", "args.tfrecord")
            self.assertIn(counts, outcome.out)

    def test_each_slot_resolves_to_the_names_that_tensorflow_put_in_its_key(self):
        for name, slots in {"objgraph-keras.binpb": 12, "objgraph-keras-2020.binpb": 16}.items():
            file = DATA / name
            lines = self.example("slot_variables", file).lines
            self.assertEqual(lines[-1], f"{slots} SlotVariableReference")
            self.assertEqual(len(lines), slots + 2)
            for optimizer, variable, slot, key in (line.split("\t") for line in lines[1:-1]):
                self.assertEqual(
                    key, f"{variable}/.OPTIMIZER_SLOT/{optimizer}/{slot}/.ATTRIBUTES/VARIABLE_VALUE"
                )
            moved = self.example("slot_variables", "-s", self.platanios_schema(), file)
            self.assertEqual(moved.lines, lines)
            path = "..<SlotVariableReference>"
            self.assertEqual(self.count("TrackableObjectGraph", path, file), slots)

    def test_run_metadata_has_its_known_tensors_and_bytes(self):
        file = DATA / "runmeta-tfprof.binpb"
        self.assertIn("5 TensorDescription, 3480 bytes", self.example("memory_report", file).out)
        self.assertEqual(self.count("RunMetadata", "..<TensorDescription>", file), 5)
        path = "..<TensorDescription>..requested_bytes"
        self.assertEqual(
            sum(map(int, self.dynmsg("get", "-t", "RunMetadata", path, file).lines)), 3480
        )

    def test_step_statistics_report_every_description_in_their_text(self):
        file = DATA / "stepstats-gradckpt.pbtxt"
        described = file.read_text().count("tensor_description {")
        lines = self.example("memory_report", "-t", "StepStats", file).lines
        self.assertTrue(lines[-1].startswith(f"{described} TensorDescription,"), lines[-1])

    def test_get_counts_nodes_and_groups(self):
        self.assertEqual(self.count("GraphDef", "..<NodeDef>", DATA / "graphdef-taxi.binpb"), 3852)
        schema = ("-s", SOURCE / "tools/dev/bench/google_messages.proto", "-t", "GoogleMessage2")
        groups = self.dynmsg("get", *schema, "-c", "..<Group1>", DATA / "google-message2.binpb")
        self.assertEqual(groups.lines, ["1000"])

    def test_killed_training_serves_all_taxi_examples_and_they_are_distinct(self):
        for name, count in {"taxi.tfrecord.gz": 5012, "taxi-transformed.tfrecord": 5091}.items():
            file = DATA / name
            (self.folder / "state").unlink(missing_ok=True)
            summary = self.train_with_kills(file, 1, kills=4)
            self.assertEqual(summary, self.expected_summary(file))
            self.assertTrue(summary.startswith(f"{count} Example records"))
            outcome = self.dynmsg("uniq", "-t", "Example", "--count", file)
            self.assertEqual(outcome.lines, [f"{count} records, {count} distinct, 0 duplicates"])


if __name__ == "__main__":
    unittest.main()
