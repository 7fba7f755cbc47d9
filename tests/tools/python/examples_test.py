"""The columns of `read_examples`."""

import io
import os

import dynmsg
import pyarrow as pa
import pytest
from workloads import Workloads, tfrecords

Example = dynmsg.Schema.bundled().message("tensorflow.Example")
LISTS = {float: "float_list", int: "int64_list", bytes: "bytes_list"}


def example(**features):
    """A list gives values, a type an empty list of that kind, and None a feature without a kind."""

    def feature(values):
        if isinstance(values, list):
            return {LISTS[type(values[0])]: {"value": values}}
        return {LISTS[values]: {}} if values else {}

    entries = {name: feature(values) for name, values in features.items()}
    return dynmsg.DynamicMessage(Example, features={"feature": entries})


def table_of(*arguments, **options):
    table = pa.table(dynmsg.read_examples(*arguments, **options))
    table.validate(full=True)
    return table


@pytest.fixture
def shard(tmp_path):
    def write(*examples):
        path = tmp_path / "train-00000-of-00001"
        dynmsg.write_records(path, examples, framing="tfrecord")
        return path

    return write


def test_taxi_trips_have_the_values_that_python_protobuf_reads(data):
    file, message_class = data / "taxi.tfrecord.gz", Workloads().message_class(Example.full_name)
    expected, names = [], set()
    for trip in map(message_class.FromString, tfrecords(file)):
        features = trip.features.feature.items()
        lists = {name: getattr(it, it.WhichOneof("kind") or "float_list") for name, it in features}
        names.update(lists)
        expected.append({name: it.value[0] for name, it in lists.items() if it.value})
    table = table_of(file, type=message_class)
    assert table.column_names == sorted(names)
    rows = [{k: v for k, v in row.items() if v is not None} for row in table.to_pylist()]
    assert (len(rows), rows == expected) == (5012, True)
    with pytest.raises(dynmsg.NotFoundError, match=r"did you mean fare\?"):
        dynmsg.read_examples(file, features=["fares"])


def test_single_values_are_scalars_and_what_is_missing_is_null(shard):
    path = shard(
        example(n=float, tags=[b"a"], never=None, empty=int),
        example(n=[2], tags=[b"b", b"c"], gain=[0.5]),
        example(n=None, tags=bytes),
        example(),
    )
    table = table_of(path)
    assert table.schema == pa.schema(
        {
            "empty": pa.int64(),
            "gain": pa.float32(),
            "n": pa.int64(),
            "never": pa.binary(),
            "tags": pa.list_(pa.binary()),
        }
    )
    assert table["n"].to_pylist() == [None, 2, None, None]
    assert table["tags"].to_pylist() == [[b"a"], [b"b", b"c"], [], None]
    assert table_of(path, "n").column_names == ["n"]
    chosen = table_of(path, {"tags": list[str], "n": list, "gain": None}, record_column="#")
    assert chosen.to_pylist()[1] == {"tags": ["b", "c"], "n": [2], "gain": 0.5, "#": 2}


@pytest.mark.parametrize("threads", [1, 3])
def test_the_last_record_counts_and_a_filter_changes_no_type(shard, threads):
    path = shard(*[example(n=[1])] * 10_000, example(n=[2, 3], late=[b"x"]))
    table = table_of(path, threads=threads)
    assert table.take([0, 10_000]).to_pydict() == {"late": [None, b"x"], "n": [[1], [2, 3]]}
    filtered = table_of(path, threads=threads, where='!("late" in features.feature)')
    assert (filtered.schema, filtered.num_rows) == (table.schema, 10_000)


@pytest.mark.parametrize(
    ("features", "error"),
    [
        (["fares"], 'no record has a feature named "fares"\n  hint: did you mean fare?'),
        ({"fares": float}, "did you mean fare?"),
        (["unheard"], "there are fare, mixed, tags"),
        ({"fare": int}, "record 1, fare: the feature has float values, but its column is of int"),
        ({"fare": list[str]}, "did you mean float?"),
        ({"tags": bytes}, "record 2, tags: the feature has several values"),
        (None, "record 2, mixed: the feature has float values here, but int values in "),
        ({"fare": "real"}, "cannot be of type 'real'"),
        (["fare", "fare"], 'two columns are named "fare"'),
        ([], "features is empty"),
        ([5], "expected the name of a feature"),
    ],
)
def test_a_wrong_name_or_type_raises_in_the_call(shard, features, error):
    path = shard(example(fare=[1.5], mixed=[1]), example(tags=[b"a", b"b"], mixed=[1.0]))
    with pytest.raises(dynmsg.Error) as raised:
        dynmsg.read_examples(path, features)
    assert error in str(raised.value)


@pytest.mark.parametrize(
    ("last", "error"),
    [([1], "has int values"), ([b"a", b"b"], r"did you mean list\[str\]"), ([b"\xff"], "UTF-8")],
)
def test_named_types_spare_the_pass_and_later_records_are_held_to_them(shard, last, error):
    path = shard(*[example(word=[b"a"])] * 10_000, example(word=last))
    stream = dynmsg.read_examples(path, {"word": str}, threads=1)
    with pytest.raises(ValueError, match=f"(?s)record 10001, word: .*{error}"):
        pa.table(stream)


def test_no_records_give_no_rows_unless_a_type_is_needed(shard):
    assert table_of(shard()).shape == (0, 0)
    assert table_of(shard(), {"n": int}).schema == pa.schema({"n": pa.int64()})
    with pytest.raises(dynmsg.NotFoundError):
        table_of(shard(), ["n"])
    assert table_of(shard(example(), example())).shape == (2, 0)


def test_globs_file_objects_and_pipes_are_read(shard, tmp_path):
    content = shard(example(n=[1])).read_bytes()
    reading, writing = os.pipe()
    os.write(writing, content)
    os.close(writing)
    with pytest.raises(dynmsg.DataError, match="cannot be read twice"):
        dynmsg.read_examples(f"/dev/fd/{reading}")
    with open(reading, "rb") as pipe:
        for source in (tmp_path / "train-*", io.BytesIO(content), pipe):
            assert table_of(source).to_pydict() == {"n": [1]}


def test_a_type_of_another_shape_is_refused(shard, make):
    with pytest.raises(dynmsg.TypeMismatchError, match="is not just a map"):
        dynmsg.read_examples(shard(), type=make().type())
