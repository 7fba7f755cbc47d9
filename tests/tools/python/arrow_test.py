"""The values of `read_arrow`, as its consumers see them."""

import os
import subprocess
import sys
from decimal import Decimal

import duckdb
import dynmsg
import polars
import pyarrow
import pytest
from peer import Peer
from workloads import TYPES, Workloads, delimited, tfrecords


def table_of(*arguments, **options):
    table = pyarrow.table(dynmsg.read_arrow(*arguments, **options))
    table.validate(full=True)
    return table


@pytest.fixture(scope="module")
def workloads(data):
    return Workloads()


@pytest.mark.parametrize(
    ("name", "count"), list(zip(TYPES, [532, 2, 2, 39, 1000, 1, 1, 1, 1072, 1], strict=True))
)
def test_a_workload_has_the_values_that_python_protobuf_reads(workloads, tmp_path, name, count):
    records, peer = workloads.records(name), Peer(workloads.message_class(TYPES[name]))
    assert len(records) == count
    (tmp_path / "records.delimited").write_bytes(delimited(records))
    type = dynmsg.Schema.from_bytes(workloads.descriptor_set).message(TYPES[name])
    ours = peer.comparable(table_of(tmp_path, type, batch_rows=300))
    theirs = peer.comparable(peer.table(records))
    assert ours[0] == theirs[0]
    assert [a == b for a, b in zip(ours[1], theirs[1], strict=True)] == [True] * count


@pytest.mark.parametrize("name", TYPES)
@pytest.mark.parametrize("bound", [{"batch_rows": 777}, {"batch_bytes": 300_000}])
def test_batches_are_the_same_on_any_number_of_threads(workloads, tmp_path, name, bound):
    stream = delimited(workloads.records(name))
    (tmp_path / "records.delimited").write_bytes(stream * (400_000 // len(stream) + 1))
    type = dynmsg.Schema.from_bytes(workloads.descriptor_set).message(TYPES[name])

    def batches(threads):
        options = {"threads": threads, "record_column": "#", **bound}
        table = table_of([tmp_path, tmp_path], type, **options)
        return [batch.serialize() for batch in table.to_batches()]  # NaN is not equal to itself.

    assert batches(1) == batches(3)


def test_small_records_that_make_large_rows_keep_batches_small(make, stored):
    records = [make(children=[{}] * 2000, count=number) for number in range(100)]
    options = {"batch_bytes": 1 << 20, "max_recursion": 1}
    alone, shared = (table_of(*stored(*records), threads=n, **options) for n in (1, 3))
    assert shared.nbytes > 10 << 20
    assert shared.to_batches() == alone.to_batches()


def test_a_requested_schema_is_obeyed_or_refused(make, stored):
    stream = dynmsg.read_arrow(*stored(make("Event", small=7)), columns=["small"])
    wanted = pyarrow.schema({"small": pyarrow.int64()})
    table = pyarrow.RecordBatchReader.from_stream(stream, schema=wanted).read_all()
    assert (table.schema, table.to_pylist()) == (wanted, [{"small": 7}])
    with pytest.raises(ValueError, match="field"):
        pyarrow.RecordBatchReader.from_stream(stream, schema=pyarrow.schema({"a": pyarrow.int8()}))


def test_duckdb_and_polars_add_up_the_fares_as_python_protobuf_does(workloads, data):
    file = data / "taxi.tfrecord.gz"
    examples = map(workloads.message_class("tensorflow.Example").FromString, tfrecords(file))
    total = sum(sum(example.features.feature["fare"].float_list.value) for example in examples)
    type = dynmsg.Schema.bundled().message("Example")
    rides = dynmsg.read_arrow(file, type)  # noqa: F841 (the query names it)
    query = "SELECT count(*), sum(features.feature['fare'].float_list.value[1]) FROM rides"
    assert duckdb.sql(query).fetchall() == [(5012, pytest.approx(total))]
    columns = {"fare": 'features.feature["fare"].float_list.value[0]'}
    frame = polars.DataFrame(dynmsg.read_arrow(file, type, columns=columns))
    assert frame["fare"].cast(polars.Float64).sum() == pytest.approx(total)


def test_unset_is_null_only_with_presence_and_recursion_ends_in_bytes(make, stored):
    full = make(level=0, tone=7, child={"child": {"count": 1}}, names={2: "b", 1: "a"}, nothing={})
    source = stored(make(), full, make(tone="WARM", flag=True, big=2**64 - 1))
    columns = table_of(*source).to_pydict()
    assert columns["count"] == [0, 0, 0]
    assert columns["level"] == [None, 0, None]
    assert columns["flag"] == [False, False, True]
    assert columns["big"] == [None, None, 2**64 - 1]
    assert columns["tone"] == ["PLAIN", "7", "WARM"]
    assert columns["names"] == [[], [(2, "b"), (1, "a")], []]
    assert columns["nothing"] == [None, b"", None]
    assert columns["child"] == [None, b"\x22\x02\x08\x01", None]
    assert table_of(*source, max_recursion=1)["child"][1]["child"].as_py() == b"\x08\x01"
    assert polars.DataFrame(dynmsg.read_arrow(*source))["tone"].to_list() == columns["tone"]


@pytest.mark.parametrize(
    ("path", "values"),
    [
        ("child.count", [None, 0]),
        ("children[-1].count", [None, 2]),
        ("children[*].count", [[], [1, 2]]),
        ("children[*].words", [[], [["a"], []]]),
        ("children[*].level", [[], [0]]),
        ("children[0].words", [None, ["a"]]),
        ('parts["k"].tone', [None, "WARM"]),
        ("parts[*].samples[*]", [[], [0.5, 1.5]]),
        ("names[3]", [None, "c"]),
        ("..count", [[], [1, 2]]),
    ],
)
def test_a_path_chooses_a_column(make, stored, path, values):
    full = make(
        child={},
        children=[{"count": 1, "words": ["a"]}, {"count": 2, "level": 0}],
        parts={"k": {"tone": "WARM", "samples": [0.5, 1.5]}},
        names={3: "c"},
    )
    assert table_of(*stored(make(), full), columns=[path]).to_pydict() == {path: values}


def test_a_folder_gives_its_files_in_order_with_fingerprints_and_places(make, tmp_path):
    trees = [make(count=number) for number in range(3)]
    (tmp_path / "b").mkdir()
    files = [str(tmp_path / "a.JSONL"), str(tmp_path / "b/c.tfrecord.gz")]
    dynmsg.write_records(files[0], trees[:1])
    dynmsg.write_records(files[1], trees[1:])
    (tmp_path / "_SUCCESS").write_text("no record")
    names = {"fingerprint_column": "id", "file_column": "file", "record_column": "record"}
    assert table_of(tmp_path, trees[0].type(), columns="count", **names).to_pydict() == {
        "count": [0, 1, 2],
        "id": [tree.fingerprint() for tree in trees],
        "file": [files[0], files[1], files[1]],
        "record": [1, 1, 2],
    }


@pytest.mark.parametrize(("unit", "ticks"), [("s", 1), ("ms", 10**3), ("us", 10**6), ("ns", 10**9)])
def test_times_are_counted_in_the_chosen_unit(make, stored, unit, ticks):
    nanos = 10**9 // ticks % 10**9
    event = make(
        "Event", at={"seconds": -2, "nanos": nanos}, waits=[{"seconds": -3, "nanos": -nanos}]
    )
    table = table_of(*stored(event), time_unit=unit)
    assert table["at"].type == pyarrow.timestamp(unit, "UTC")
    assert table["waits"].type == pyarrow.list_(pyarrow.duration(unit))
    assert table["at"][0].value == -2 * ticks + bool(nanos)
    assert table["waits"][0][0].value == -3 * ticks - bool(nanos)


@pytest.mark.parametrize(
    ("fields", "unit", "error"),
    [
        ({"at": {"seconds": 9_223_372_036, "nanos": 854_775_808}}, "ns", "at: .* does not fit"),
        ({"waits": [{}, {"nanos": 1}]}, "us", r"waits\[1\]: .* no whole number of microseconds"),
        ({"at": {"nanos": -1}}, "ns", "at: .* no valid Timestamp"),
    ],
)
def test_a_time_that_does_not_fit_is_an_error_with_its_place(make, stored, fields, unit, error):
    source = stored(make("Event"), make("Event", **fields))
    with pytest.raises(ValueError, match="records.tfrecord: record 2, " + error):
        table_of(*source, time_unit=unit)


def test_unsigned_numbers_widen_without_loss(make, stored):
    series = {2**32 - 1: {"uint32": [2**32 - 1, 1], "uint64": [2**64 - 1, 1]}}
    table = table_of(*stored(make("Event", big=2**64 - 1, series=series)), widen_unsigned=True)
    (row,) = table.to_pylist()
    ((key, numbers),) = row["series"]
    assert (table["small"].type, table["big"].type) == (pyarrow.int64(), pyarrow.decimal128(20, 0))
    assert (row["big"], key) == (Decimal(2**64 - 1), 2**32 - 1)
    assert (numbers["uint32"], numbers["uint64"]) == ([2**32 - 1, 1], [2**64 - 1, 1])


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"columns": ["lable"]}, "did you mean label"),
        ({"columns": []}, "columns is empty"),
        ({"time_unit": "h"}, "use one of s, ms, us, ns"),
        ({"framing": "csv"}, "use one of single, delimited"),
    ],
)
def test_a_faulty_argument_raises_before_any_reading(make, options, error):
    with pytest.raises(dynmsg.Error, match=error):
        dynmsg.read_arrow("absent", make().type(), **options)


# The consumer calls the stream with the GIL held. Were it kept, nothing would write to the pipe.
PIPE_READER = """
import ctypes, pathlib, sys, threading, dynmsg
capsule = dynmsg.read_arrow(sys.argv[1], dynmsg.Schema.bundled().message("Example"))
capsule = capsule.__arrow_c_stream__()
pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
stream = pointer_of(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"arrow_array_stream")
get_next = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(
    ctypes.cast(stream, ctypes.POINTER(ctypes.c_void_p))[1])
threading.Thread(target=pathlib.Path(sys.argv[1]).write_text, args=["{}\\n" * 3]).start()
batch = (ctypes.c_int64 * 10)()
print(get_next(stream, batch), batch[0])
"""


def test_reading_releases_the_gil(tmp_path):
    os.mkfifo(tmp_path / "pipe.jsonl")
    command = [sys.executable, "-c", PIPE_READER, tmp_path / "pipe.jsonl"]
    assert subprocess.check_output(command, timeout=120) == b"0 3\n"
