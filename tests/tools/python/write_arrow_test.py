"""Tables becoming records: `write_arrow` and `encode_arrow`, and back with `decode_arrow`."""

import datetime
import io
import math
from decimal import Decimal

import duckdb
import dynmsg
import polars
import pyarrow as pa
import pyarrow.compute
import pytest
from peer import Peer
from workloads import TYPES, Workloads, undelimited

FULL = {
    "count": -3,
    "label": "longer than the twelve bytes of a view: é",
    "blob": b"\xff\0",
    "child": {"child": {"count": 1}},
    "children": [{}, {"words": ["a"]}],
    "parts": {"b": {"level": 0}, "a": {}},
    "samples": [1.5, -0.0],
    "words": ["", "x"],
    "names": {2: "b", -1: ""},
    "level": 0,
    "tone": 7,
    "big": 2**64 - 1,
    "nothing": {},
    "small": 2**32 - 1,
    "flag": True,
}


def messages_of(table, type, **options):
    encoded = pa.array(dynmsg.encode_arrow(table, type, **options))
    encoded.validate(full=True)
    return [it if it is None else type.parse(it, **options) for it in encoded.to_pylist()]


def load(tmp_path, source):
    (tmp_path / "own.proto").write_text(source)
    return dynmsg.Schema.load(tmp_path / "own.proto").message("M")


@pytest.fixture(scope="module")
def workloads(data):
    return Workloads()


@pytest.mark.parametrize("name", TYPES)
def test_a_workload_comes_back_as_python_protobuf_reads_it(workloads, tmp_path, name):
    records, peer = workloads.records(name)[:300], Peer(workloads.message_class(TYPES[name]))
    type = dynmsg.Schema.from_bytes(workloads.descriptor_set).message(TYPES[name])
    table = peer.table(records)
    dynmsg.write_arrow(tmp_path / "out.delimited", table, type)
    written = list(undelimited((tmp_path / "out.delimited").read_bytes()))
    assert peer.normalized(written) == peer.normalized(records)
    assert pa.array(dynmsg.encode_arrow(table, type)).to_pylist() == written
    decoded = dynmsg.decode_arrow(pa.array(records), type)
    assert pa.schema(decoded) == table.schema
    again = pa.array(dynmsg.encode_arrow(decoded, type)).to_pylist()
    assert peer.normalized(again) == peer.normalized(records)


def through_duckdb(table, *settings):
    connection = duckdb.connect()
    for setting in settings:
        connection.execute(f"SET {setting}")
    return connection.from_arrow(table)


ROUTES = {
    "pyarrow": lambda table: table,
    "batches": lambda table: table.to_reader(max_chunksize=3),
    "structs": lambda table: table.to_struct_array().combine_chunks(),
    "polars": polars.DataFrame,
    "duckdb": through_duckdb,
    "duckdb-large": lambda table: through_duckdb(table, "arrow_large_buffer_size = true"),
    "duckdb-views": lambda table: through_duckdb(
        table,
        "arrow_output_version = '1.4'",
        "produce_arrow_string_view = true",
        "arrow_output_list_view = true",
    ),
}


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("options", [{}, {"max_recursion": 1, "widen_unsigned": True}])
def test_rows_come_back_through_each_library_and_in_slices(make, stored, route, options):
    messages = [make(**FULL), make(), make(picked={"count": 1}, tone="WARM")] * 4
    table = pa.table(dynmsg.read_arrow(*stored(*messages), **options))
    type = messages[0].type()
    assert messages_of(ROUTES[route](table), type) == messages
    assert messages_of(ROUTES[route](table[5:11]), type) == messages[5:11]
    assert messages_of(ROUTES[route](table[:0]), type) == []
    assert messages_of(polars.DataFrame(table)[5:11], type) == messages[5:11]


def test_pandas_may_have_gaps_categories_and_row_labels(make):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(
        {
            "level": [1, None, 3, 4],
            "tone": pandas.Categorical(["WARM", None, "PLAIN", "WARM"]),
            "names": None,
            "parts": [{"a": {"count": 1}}, None, None, {"b": {"count": 2}}],
        }
    )
    assert messages_of(frame.iloc[[3, 0, 1]], make().type()) == [
        make(level=4, tone="WARM", parts={"b": {"count": 2}}),
        make(level=1, tone="WARM", parts={"a": {"count": 1}}),
        make(),
    ]
    with pytest.raises(dynmsg.NotFoundError, match='no field named "id"'):
        dynmsg.encode_arrow(frame.rename_axis("id").iloc[[3, 0, 1]], make().type())


def runs(values):
    return pyarrow.compute.run_end_encode(pa.array(values))


@pytest.mark.parametrize(
    ("field", "array", "values"),
    [
        ("level", pa.array([9, -128, None], pa.int8()), [-128, None]),
        ("level", pa.array([9, 65535], pa.uint16()), [65535]),
        ("level", pa.array([9, -(2**31), 2**31 - 1]), [-(2**31), 2**31 - 1]),
        ("level", pa.array([9.5, -4.0]), [-4]),
        ("level", pa.array([9, Decimal("-4.00")], pa.decimal32(5, 2)), [-4]),
        ("level", pa.array([0, Decimal(700)], pa.decimal256(50, -2)), [700]),
        ("level", runs([1, 1, 1, None, 2, 2]), [1, 1, None, 2, 2]),
        ("level", pa.nulls(2), [None]),
        ("big", pa.array([9, 2**63 - 1]), [2**63 - 1]),
        ("flag", pa.array([True] * 9 + [False]), [True] * 8 + [False]),
        ("tone", pa.array([9, 1, -5]), [1, -5]),
        ("tone", pa.array(["x", "WARM", None, "-5"]).dictionary_encode(), [1, None, -5]),
        ("label", pa.array(["x", "y" * 12, "z" * 13], pa.string_view()), ["y" * 12, "z" * 13]),
        ("label", pa.array([b"x", b"y"], pa.large_binary()), ["y"]),
        ("blob", pa.array([b"ab", b"cd"], pa.binary(2)), [b"cd"]),
        ("samples", pa.array([[9], [0.1], None]), [[0.1], []]),
        ("samples", pa.array([[9], [3]]), [[3.0]]),
        ("samples", pa.array([[Decimal(9)], [Decimal("0.1")]]), [[0.1]]),
        (
            "samples",
            pa.array([[9], [-1.5, 2**-24, math.inf]], pa.list_(pa.float16())),
            [[-1.5, 2**-24, math.inf]],
        ),
        ("samples", pa.array([[9, 9], [1, 2]], pa.list_(pa.float32(), 2)), [[1, 2]]),
        ("samples", pa.array([[None], [1]], pa.large_list(pa.float32())), [[1]]),
        (
            "words",
            pa.LargeListViewArray.from_arrays([0, 1, 0], [0, 2, 2], ["a", "b", "c"]),
            [["b", "c"], ["a", "b"]],
        ),
        ("words", pa.array([[], []]), [[]]),
        ("names", pa.array([[], [{"key": 1, "value": "a"}]]), [{1: "a"}]),
        ("names", pa.array([[], []]), [{}]),
        ("child", pa.array([{"count": 9}, None, {"count": None}]), [None, {}]),
    ],
)
def test_a_column_may_have_any_type_that_holds_its_values(make, field, array, values):
    assert messages_of(pa.table({field: array[1:]}), make().type()) == [
        make(**{field: value}) for value in values
    ]


@pytest.mark.parametrize(("unit", "nanos"), [("s", 0), ("ms", 10**6), ("us", 1000), ("ns", 1)])
def test_times_have_any_unit_and_the_signs_that_protobuf_asks_for(make, unit, nanos):
    ticks = -2 if unit == "s" else -(10**9 // nanos) - 1
    table = pa.table(
        {
            "at": pa.array([ticks], pa.timestamp(unit, "Asia/Tokyo")),
            "waits": pa.array([[ticks]], pa.list_(pa.duration(unit))),
        }
    )
    expected = make(
        "Event",
        at={"seconds": -2, "nanos": -nanos % 10**9},
        waits=[{"seconds": -1 if nanos else -2, "nanos": -nanos}],
    )
    assert messages_of(table, expected.type()) == [expected]


def test_an_interval_without_months_is_a_duration(make):
    type = make("Event").type()
    rows = duckdb.sql("SELECT [INTERVAL 1 DAY - INTERVAL 500 MILLISECOND] AS waits")
    wait = {"seconds": 86399, "nanos": 500_000_000}
    assert messages_of(rows, type) == [make("Event", waits=[wait])]
    with pytest.raises(dynmsg.DataError, match="months"):
        messages_of(duckdb.sql("SELECT [INTERVAL 1 MONTH] AS waits"), type)


NAMES = pa.map_(pa.int32(), pa.string())


@pytest.mark.parametrize(
    ("columns", "path", "cause"),
    [
        ({"count": [1, 2**31]}, "count", "2147483648 does not fit"),
        ({"count": [1, -(2**31) - 1]}, "count", "-2147483649 does not fit"),
        ({"count": pa.array([1, 2**64 - 1], pa.uint64())}, "count", "615 does not fit"),
        ({"big": [1, -1]}, "big", "-1 does not fit"),
        ({"small": [1, 2**32]}, "small", "4294967296 does not fit"),
        ({"count": [1, 1.5]}, "count", "1.5 does not fit"),
        ({"count": [Decimal(1), Decimal("1.5")]}, "count", "15e-1 does not fit"),
        ({"big": [Decimal(1), Decimal(2**64)]}, "big", "616 does not fit"),
        ({"big": [Decimal(1), Decimal(2**128)]}, "big", "more than 38 digits"),
        ({"samples": [[], [1, 1e300]]}, "samples[1]", "does not fit a float"),
        ({"samples": [[], [1, None]]}, "samples[1]", "cannot be null"),
        ({"tone": ["WARM", "WARN"]}, "tone", "did you mean WARM?"),
        ({"label": [b"", b"\xff"]}, "label", "not valid UTF-8"),
        ({"child": [b"", b"\x12\x05a"]}, "child.label", "5 bytes"),
        ({"children": [[], [{"small": 1}, {"small": -1}]]}, "children[1].small", "does not fit"),
        ({"names": pa.array([[], [(1, "a"), (1, "b")]], NAMES)}, "names[1]", "this key twice"),
        ({"names": pa.array([[], [(1, None)]], NAMES)}, "names[1]", "cannot be null"),
        ({"big": [1, 2], "picked": [None, b""]}, "picked", "big is set too"),
    ],
)
def test_a_value_that_does_not_fit_names_its_row_and_column(make, tmp_path, columns, path, cause):
    file = tmp_path / "out.tfrecord"
    file.write_bytes(b"old")
    with pytest.raises(dynmsg.Error) as raised:
        dynmsg.write_arrow(file, pa.table(columns).to_reader(max_chunksize=1), make().type())
    assert (raised.value.record, raised.value.path) == (2, path)
    assert cause in str(raised.value)
    assert f'(column "{list(columns)[-1]}", row 1 counted from 0)' in raised.value.message
    assert [it.read_bytes() for it in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (pa.table({"lable": ["a"]}), "did you mean label?"),
        (pa.table({"child": [{"cuont": 1}]}), 'child.cuont: kinds.Tree has no field named "cuont"'),
        (pa.table({"count": ["1"]}), "count: the column has strings, but the field takes numbers"),
        (pa.table({"flag": [1]}), "has integers, but the field takes bools"),
        (pa.table({"words": ["a"]}), "takes lists"),
        (pa.table({"label": [["a"]]}), "has lists"),
        (pa.table({"names": [[{"value": 1, "key": "a"}]]}), "a key and a value"),
        (pa.table({"count": [datetime.date(2020, 1, 1)]}), 'Arrow format "tdD"'),
        (pa.table([[1], [2]], names=["count", "count"]), 'two columns are named "count"'),
        (pa.array([1]), "expected a table"),
        ([{"count": 1}], "expected a table"),
    ],
)
def test_a_column_that_suits_no_field_is_refused_before_any_row(make, tmp_path, table, cause):
    with pytest.raises(dynmsg.Error) as raised:
        dynmsg.write_arrow(tmp_path / "out.jsonl", table[:0], make().type())
    assert cause in str(raised.value)
    assert list(tmp_path.iterdir()) == []


def test_required_fields_closed_enums_and_extensions(tmp_path):
    type = load(
        tmp_path,
        'syntax = "proto2"; enum E { A = 1; } extend M { optional int32 more = 9; }'
        "message M { required int32 id = 1; optional E e = 2; optional M m = 3; extensions 9; }",
    )
    table = pa.table({"id": [0], "e": [1], "(more)": [5]})
    assert pa.array(dynmsg.encode_arrow(table, type)).to_pylist() == [b"\x08\x00\x10\x01\x48\x05"]
    for partial in ({"id": [1, None]}, {"id": [1, 1], "m": [None, b""]}):
        with pytest.raises(dynmsg.DataError, match=r"record 2, .*missing required .*row 1"):
            dynmsg.write_arrow(tmp_path / "out.jsonl", pa.table(partial), type)
        assert len(messages_of(pa.table(partial), type, allow_partial=True)) == 2
    with pytest.raises(dynmsg.DataError, match="closed enum"):
        dynmsg.encode_arrow(pa.table({"id": [0], "e": pa.array([2], pa.int32())}), type)


def test_a_small_array_that_stands_for_a_huge_message_is_refused(make):
    words = pa.RunEndEncodedArray.from_arrays([2**40], ["x"], pa.run_end_encoded("int64", "string"))
    table = pa.table({"words": pa.LargeListArray.from_arrays([0, 2**40], words)})
    with pytest.raises(dynmsg.DataError, match="larger than the limit"):
        dynmsg.encode_arrow(table, make().type())


def test_a_stream_that_fails_leaves_no_file(make, tmp_path):
    def batches():
        yield pa.record_batch({"count": range(100_000)})
        raise RuntimeError("the source broke")

    reader = pa.RecordBatchReader.from_batches(pa.schema({"count": pa.int64()}), batches())
    with pytest.raises(dynmsg.Error, match="the source broke"):
        dynmsg.write_arrow(tmp_path / "out.tfrecord", reader, make().type())
    assert list(tmp_path.iterdir()) == []


def test_a_file_may_be_rewritten_from_itself(make, stored):
    path, type = stored(make(count=1), make(count=2))
    dynmsg.write_arrow(path, dynmsg.read_arrow(path, type, where="count > 1"), type)
    assert list(dynmsg.read_records(path, type)) == [make(count=2)]


@pytest.mark.parametrize("name", ["out.binpb", "out"])
@pytest.mark.parametrize("rows", [0, 2])
def test_a_file_for_one_record_takes_no_other_number(make, tmp_path, name, rows):
    with pytest.raises(dynmsg.DataError, match="framing"):
        dynmsg.write_arrow(tmp_path / name, pa.table({"count": [1] * rows}), make().type())
    assert list(tmp_path.iterdir()) == []


def test_file_objects_and_generated_classes_are_taken():
    from google.protobuf.timestamp_pb2 import Timestamp

    table, file = pa.table({"seconds": [1, 2]}), io.BytesIO()
    dynmsg.write_arrow(file, table, Timestamp, framing="delimited")
    assert file.getvalue() == b"\x02\x08\x01\x02\x08\x02"
    decoded = dynmsg.decode_arrow(dynmsg.encode_arrow(table, Timestamp), Timestamp)
    assert pa.table(decoded).to_pydict() == {"seconds": [1, 2], "nanos": [0, 0]}
    file.close()
    with pytest.raises(ValueError, match="closed file"):
        dynmsg.write_arrow(file, pa.table({"seconds": range(100_000)}), Timestamp, framing="hex")


def test_encoded_bytes_serve_many_consumers_and_outlive_their_owner(make):
    rows = pa.array([{"count": 1}, None, {"count": 0}])
    encoded, expected = dynmsg.encode_arrow(rows, make().type()), [b"\x08\x01", None, b""]
    arrays = [pa.array(encoded), pa.chunked_array(encoded), polars.Series(encoded).to_arrow()]
    arrays += [take(encoded, pa.large_binary()) for take in (pa.array, pa.chunked_array)]
    assert (len(encoded), arrays[0].type, arrays[3].type) == (3, pa.binary(), pa.large_binary())
    del encoded
    assert [array.to_pylist() for array in arrays] == [expected] * 5
    with pytest.raises(dynmsg.Error, match="record 2: a record cannot be null"):
        dynmsg.write_arrow(io.BytesIO(), rows, make().type(), framing="delimited")


@pytest.mark.parametrize(
    "column",
    [
        lambda values: pa.array([b"\xff", *values])[1:],
        lambda values: pa.chunked_array([values[:1], [], values[1:]], pa.large_binary()),
        lambda values: pa.array(values).dictionary_encode(),
        lambda values: pa.table({"payload": values}).to_reader(),
        lambda values: through_duckdb(pa.table({"payload": values})),
        polars.Series,
    ],
)
def test_a_column_of_bytes_is_decoded_and_a_null_gives_nulls(make, column):
    values = [b"\x08\x07", None, b"", b"\x58\x01"]
    rows = dynmsg.decode_arrow(column(values), make().type(), record_column="n", batch_rows=3)
    table = pa.table(rows)
    table.validate(full=True)
    assert table.select(["count", "tone", "words", "n"]).to_pydict() == {
        "count": [7, None, 0, 0],
        "tone": ["PLAIN", None, "PLAIN", "WARM"],
        "words": [[], None, [], []],
        "n": [1, 2, 3, 4],
    }


def test_decoding_takes_paths_and_may_be_read_again(make):
    options = {"columns": {"n": "count"}, "skip_other_fields": True}
    rows = dynmsg.decode_arrow(pa.array([b"\x08\x07\x12\x01\xff"]), make().type(), **options)
    assert duckdb.sql("SELECT n FROM rows").fetchall() == [(7,)]
    assert polars.DataFrame(rows).to_dicts() == [{"n": 7}]


def test_duckdb_reads_all_of_a_stream_that_comes_only_once(make):
    once = pa.table({"payload": [b"\x08\x07"]}).to_reader()
    rows = dynmsg.decode_arrow(once, make().type())  # noqa: F841 (the query names it)
    assert duckdb.sql("SELECT count FROM rows").fetchall() == [(7,)]


def test_decoding_refuses_damage_and_other_columns(make):
    type = make().type()
    with pytest.raises(ValueError, match=r'record 2, byte .*label.*\(column "p", row 1 counted'):
        pa.table(dynmsg.decode_arrow(pa.table({"p": [b"", b"\x12\x05a"]}), type))
    with pytest.raises(dynmsg.TypeMismatchError, match="it has strings"):
        dynmsg.decode_arrow(pa.array(["a"]), type)
    with pytest.raises(dynmsg.DataError, match="the table has 2"):
        dynmsg.decode_arrow(pa.table({"a": [b""], "b": [b""]}), type)
