"""Pickles of the first release still load; see tests/released."""

import pickle

import dynmsg
import pytest


@pytest.fixture(scope="module")
def stored(root):
    return pickle.loads((root / "tests/released/objects.pickle").read_bytes())


def test_a_stored_type_equals_that_of_its_source(root, stored):
    entry_type = dynmsg.Schema.load(root / "tests/released/stored.proto").message("Entry")
    assert stored["schema"].message("Entry") == stored["type"] == entry_type
    assert stored["field"] == entry_type.field("label")


def test_a_stored_message_keeps_its_extension_and_its_unknown_field(stored):
    wire = "0805 2a020401 3a070a016b12020801 420408021001 a00609 f80701"
    assert stored["message"] == stored["type"].parse(bytes.fromhex(wire))
    assert stored["message"]["stored.serial"] == 9
    assert stored["message"].unknown_fields() == [(127, 0, 1)]


def test_stored_paths_limits_and_containers_load(stored):
    assert stored["path"].select(stored["message"]) == [5, 1]
    limits = stored["limits"]
    assert (limits.max_depth, limits.max_size, limits.max_memory) == (7, 800, 9000)
    assert (stored["list"], stored["map"]) == ([2, -1], {2: True})


def test_a_stored_schema_with_an_old_descriptor_proto_loads(root, stored):
    reading_type = dynmsg.Schema.load(root / "tests/released/annotated.proto").message("Reading")
    assert stored["annotated"] == dynmsg.DynamicMessage(reading_type, height=1.5)
    assert dynmsg.to_dict(stored["annotated"]) == {"height": 1.5}
