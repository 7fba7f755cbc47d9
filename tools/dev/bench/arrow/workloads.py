"""The ten workloads of docs/benchmark.md, prepared by protoc and Python protobuf."""

import gzip
import os
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, text_format
from google.protobuf.message import Message

BENCH = Path(__file__).resolve().parents[1]
ROOT = BENCH.parents[2]
DATA = Path(os.environ.get("DYNMSG_TEST_DATA") or ROOT.parent / "shared") / "data"
ONNX_SCHEMA = Path("/usr/include/onnx/onnx.proto")
ONNX_MODELS = Path("/usr/share/libonnx-testdata")

TYPES = {
    "transformer-args": "org.nd4j.ir.TransformerArgs",
    "rule-sets": "org.nd4j.ir.MappingDefinitionSet",
    "object-graphs": "tensorflow.TrackableObjectGraph",
    "tensor-descriptions": "tensorflow.TensorDescription",
    "examples": "tensorflow.Example",
    "graph": "tensorflow.GraphDef",
    "message1": "benchmarks.proto2.GoogleMessage1",
    "message2": "benchmarks.proto2.GoogleMessage2",
    "onnx": "onnx.ModelProto",
    "descriptors": "google.protobuf.FileDescriptorSet",
}


def compile_set(*arguments: str | Path) -> bytes:
    return subprocess.check_output(["protoc", "--include_imports", "-o/dev/stdout", *arguments])


def delimited(records: Iterable[bytes]) -> bytes:
    out = bytearray()
    for record in records:
        size = len(record)
        while size > 0x7F:
            out.append(size & 0x7F | 0x80)
            size >>= 7
        out.append(size)
        out += record
    return bytes(out)


def undelimited(stream: bytes) -> Iterator[bytes]:
    at = 0
    while at < len(stream):
        size, shift, is_last = 0, 0, False
        while not is_last:
            size |= (stream[at] & 0x7F) << shift
            is_last, shift, at = stream[at] < 0x80, shift + 7, at + 1
        yield stream[at : at + size]
        at += size


def tfrecords(path: Path) -> Iterator[bytes]:
    """Of a gzipped file. A checksum of four bytes follows the length, and another the content."""
    with gzip.open(path) as file:
        while header := file.read(12):
            yield file.read(int.from_bytes(header[:8], "little") + 4)[:-4]


def submessages(message: Any, type_name: str) -> Iterator[bytes]:
    for field, value in message.ListFields():
        if not field.message_type:
            continue
        items = value.values() if field.message_type.GetOptions().map_entry else value
        for item in items if field.is_repeated else [value]:
            if isinstance(item, Message):
                if item.DESCRIPTOR.full_name == type_name:
                    yield item.SerializeToString()
                yield from submessages(item, type_name)


class Workloads:
    def __init__(self) -> None:
        bundled = ROOT / "descriptors/bundled"
        folders = [f"-I{folder}" for folder in (bundled, BENCH, ONNX_SCHEMA.parent)]
        files = [*sorted(bundled.glob("*/*.proto")), BENCH / "google_messages.proto", ONNX_SCHEMA]
        self.descriptor_set = compile_set(*folders, *files, "google/protobuf/descriptor.proto")
        self._pool = descriptor_pool.DescriptorPool()
        for file in descriptor_pb2.FileDescriptorSet.FromString(self.descriptor_set).file:
            self._pool.Add(file)

    def message_class(self, type_name: str) -> Any:
        return message_factory.GetMessageClass(self._pool.FindMessageTypeByName(type_name))

    def _read(self, type_name: str, file: str) -> Any:
        message_class, content = self.message_class(type_name), (DATA / file).read_bytes()
        if file.endswith(".pbtxt"):
            return text_format.Parse(content, message_class())
        return message_class.FromString(content)

    def records(self, name: str) -> list[bytes]:
        if name in ("transformer-args", "rule-sets"):
            files = ["nd4j-tensorflow-ruleset.pbtxt", "nd4j-onnx-ruleset.pbtxt"]
            sets = [self._read(TYPES["rule-sets"], file) for file in files]
            if name == "rule-sets":
                return [rules.SerializeToString() for rules in sets]
            return [record for rules in sets for record in submessages(rules, TYPES[name])]
        if name == "tensor-descriptions":
            run = self._read("tensorflow.RunMetadata", "runmeta-tfprof.binpb")
            steps = self._read("tensorflow.StepStats", "stepstats-gradckpt.pbtxt")
            return [*submessages(run, TYPES[name]), *submessages(steps, TYPES[name])]
        if name == "examples":
            return list(tfrecords(DATA / "taxi.tfrecord.gz"))[:1000]
        if name == "descriptors":
            files = [f"google/protobuf/{file}.proto" for file in ("descriptor", "api", "struct")]
            return [compile_set("--include_source_info", *files)]
        if name == "onnx":
            return [path.read_bytes() for path in sorted(ONNX_MODELS.rglob("model.onnx"))]
        files = {
            "object-graphs": ["objgraph-keras.binpb", "objgraph-keras-2020.binpb"],
            "graph": ["graphdef-taxi.binpb"],
            "message1": ["google-message1.binpb"],
            "message2": ["google-message2.binpb"],
        }[name]
        return [(DATA / file).read_bytes() for file in files]
