"""What a schema tells of its elements, what it loads from, and the registry."""

import gc
import io
import pickle
import queue
import subprocess
import sys

import dynmsg
import pytest
from google.protobuf import descriptor_pb2, descriptor_pool, timestamp_pb2

SHOP = """
syntax = "proto2";
package shop;
import "google/protobuf/descriptor.proto";
extend google.protobuf.FieldOptions { optional string unit = 50001; }
// What is sold.
message Item {
  required int32 net_weight = 1 [default = 5, (unit) = "kg"];  // Without the box.
  oneof size { Grade grade = 2; string free = 3 [deprecated = true]; }
  enum Grade { SMALL = 1; LARGE = 2 [deprecated = true]; }
  message Part {}
}
service Till {
  // Rings up a basket.
  rpc Ring(stream Item) returns (Item.Part) { option idempotency_level = IDEMPOTENT; }
}
"""


def load(text):
    return dynmsg.Schema.load(io.StringIO(text))


def version(fields):
    return f'syntax = "proto3"; package p; message M {{ {fields} }}'


def test_elements_have_comments_and_options_and_keep_their_schema_alive():
    item = load(SHOP).message("Item")
    assert item.comments == (" What is sold.\n", "")
    weight, (size,), (grade,) = item.field("net_weight"), item.oneofs(), item.nested_enums()
    del item
    gc.collect()
    assert weight.comments.trailing == " Without the box.\n"
    assert dynmsg.to_dict(weight.options()) == {"(shop.unit)": "kg"}
    assert (weight.json_name, weight.is_required, weight.default_value()) == ("netWeight", True, 5)
    assert [(it.name, it.options().deprecated) for it in size.fields()] == [
        ("grade", False),
        ("free", True),
    ]
    assert (weight.oneof(), size.fields()[0].oneof()) == (None, size)
    assert size.fields()[0].enum_type() == grade
    values = [(it.name, it.number, it.options().deprecated) for it in grade.values()]
    assert (values, grade.is_closed) == ([("SMALL", 1, False), ("LARGE", 2, True)], True)
    file = grade.file()
    assert (file.package, file.edition) == ("shop", "proto2")
    assert [it.name for it in file.imports()] == ["google/protobuf/descriptor.proto"]


def test_a_service_has_its_methods():
    schema = load(SHOP)
    assert schema.services() == [schema.service("Till")]
    (ring,) = schema.service("Till").methods()
    assert (repr(ring), ring.comments.leading) == (
        "<Method shop.Till.Ring>",
        " Rings up a basket.\n",
    )
    assert (ring.client_streams, ring.server_streams) == (True, False)
    assert [ring.output_type()] == ring.input_type().nested_messages()
    assert ring.options().idempotency_level == "IDEMPOTENT"
    with pytest.raises(dynmsg.NotFoundError, match=r"did you mean shop\.Till"):
        schema.service("Tilt")


def test_an_option_is_found_by_the_extension_of_python_protobuf():
    pool = descriptor_pool.DescriptorPool()
    for file in descriptor_pb2.FileDescriptorSet.FromString(load(SHOP).to_bytes()).file:
        pool.Add(file)
    item = dynmsg.type_of(pool.FindMessageTypeByName("shop.Item"))
    assert item.field("net_weight").options()[pool.FindExtensionByName("shop.unit")] == "kg"


def test_every_element_pickles():
    schema = load(SHOP)
    grade, till = schema.enum_type("Grade"), schema.service("Till")
    size = schema.message("Item").oneofs()[0]
    elements = [grade, grade.values()[1], till, till.methods()[0], till.file(), size]
    assert list(map(repr, pickle.loads(pickle.dumps(elements)))) == list(map(repr, elements))


def test_a_schema_loads_from_globs_file_objects_and_generated_code(tmp_path):
    (tmp_path / "a.proto").write_text('syntax = "proto3"; message A {}')
    (tmp_path / "b.proto").write_text('syntax = "proto3"; import "a.proto"; message B { A a = 1; }')
    whole = dynmsg.Schema.load(tmp_path / "*.proto")
    files = descriptor_pb2.FileDescriptorSet.FromString(whole.to_bytes())
    with open(tmp_path / "b.proto") as file:
        for source in (file, io.BytesIO(whole.to_bytes()), files, files.file):
            assert dynmsg.Schema.load(source).messages() == whole.messages()
    for source in (io.BytesIO(whole.to_bytes()), files):
        assert dynmsg.Schema.from_bytes(source).messages() == whole.messages()
    stamp = dynmsg.type_of(timestamp_pb2.Timestamp)
    assert dynmsg.Schema.load([timestamp_pb2, whole]).messages() == [*whole.messages(), stamp]
    assert dynmsg.SchemaBuilder().add_schema(timestamp_pb2).build().messages() == [stamp]
    with pytest.raises(dynmsg.TypeMismatchError, match="not int"):
        dynmsg.Schema.load(7)
    with pytest.raises(dynmsg.FileError, match=r"\*\.desc"):
        dynmsg.Schema.load(tmp_path / "*.desc")


def test_a_registry_changes_whole_and_a_snapshot_never():
    registry = dynmsg.Registry(load('syntax = "proto3"; message Host {}'), refuse="wire")
    registry.put("one", load(version("int32 a = 1;")))
    before = registry.snapshot()
    with pytest.raises(dynmsg.DataError, match=r"p\.M\.a"):
        registry.put("one", load(version("string a = 1;")))
    assert registry.snapshot().generation == before.generation
    source = 'syntax = "proto3"; import "input.proto"; message Guest { Host host = 1; }'
    registry.load("two", dynmsg.SchemaBuilder().add_source("two.proto", source))
    assert (registry.remove("one"), registry.remove("one")) == (True, False)
    after = registry.snapshot()
    assert (before.plugins(), after.plugins()) == (["one"], ["two"])
    assert (after.plugin_of("Guest"), after.plugin_of("Host")) == ("two", "")
    assert before.message("M") == before.schema("one").message("M")
    with pytest.raises(dynmsg.NotFoundError):
        after.message("M")
    with pytest.raises(dynmsg.DataError, match="no harm is named 'wrie'"):
        dynmsg.Registry(refuse=["wrie"])


def test_a_follower_reports_each_file_and_keeps_the_last_good_version(tmp_path, caplog):
    registry, events = dynmsg.Registry(), []
    (tmp_path / "one.proto").write_text(version("int32 a = 1;"))
    with dynmsg.FolderFollower(registry, tmp_path, interval=0, on_event=events.append) as follower:
        (tmp_path / "one.proto").write_text("broken")
        follower.refresh()
        assert registry.snapshot().message("M").field("a").number == 1
        dynmsg.FolderFollower(dynmsg.Registry(), tmp_path, interval=0)
        assert "one.proto" in caplog.text
        (tmp_path / "one.proto").unlink()
        follower.refresh()
    seen = [(it.kind, it.plugin, it.error and it.error.line) for it in events]
    assert seen == [("loaded", "one", None), ("failed", "one", 1), ("removed", "one", None)]
    with pytest.raises(dynmsg.DataError, match="closed"):
        follower.refresh()


def test_a_follower_looks_by_itself_and_may_be_closed_from_its_event(tmp_path):
    events = queue.Queue()
    follower = dynmsg.FolderFollower(
        dynmsg.Registry(),
        tmp_path,
        interval=0.01,
        on_event=lambda event: (follower.close(), events.put(event)),
    )
    (tmp_path / "draft").write_text(version(""))
    (tmp_path / "draft").rename(tmp_path / "one.proto")
    assert events.get(timeout=60) == dynmsg.FolderEvent("loaded", "one", None)


def test_a_program_and_its_child_end_while_a_follower_runs(tmp_path):
    program = """
import os, sys, dynmsg
follower = dynmsg.FolderFollower(dynmsg.Registry(), ".", interval=0.001)
if os.fork():
    sys.exit(os.wait()[1])
"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True, timeout=60)
