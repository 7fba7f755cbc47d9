"""The Spark data source, on two executor processes that listen on loopback only."""

import datetime
import ipaddress
import json
import os
import subprocess
import sys
from pathlib import Path

import duckdb
import dynmsg
import pyspark
import pytest
from dynmsg.spark import RecordSource, from_protobuf, to_protobuf
from pyspark.sql import SparkSession


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("spark")
    # The cluster writes below its home, so it gets one of its own.
    home = scratch / "home"
    home.mkdir()
    for part in ("bin", "jars", "python"):
        (home / part).symlink_to(Path(pyspark.__path__[0], part))
    # These suit a short life on few cores.
    java = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.local.dir": str(scratch),
        "spark.sql.warehouse.dir": str(scratch / "warehouse"),
        "spark.sql.shuffle.partitions": "2",
        "spark.task.maxFailures": "1",
        "spark.driver.extraJavaOptions": java,
        "spark.executor.extraJavaOptions": java,
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_HOME", str(home))
        patch.setenv("SPARK_SCALA_VERSION", "2.13")
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_LOCAL_HOSTNAME", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        builder = SparkSession.builder.master("local-cluster[2,1,1024]")
        with builder.config(map=settings).getOrCreate() as session:
            yield session


def descendants(process):
    for task in Path(f"/proc/{process}/task").iterdir():
        try:
            for child in (task / "children").read_text().split():
                yield from [child, *descendants(child)]
        except OSError:  # It has just ended.
            continue


def listening_addresses(processes):
    links = {
        os.path.realpath(file) for it in processes for file in Path(f"/proc/{it}/fd").glob("*")
    }
    sockets = {Path(link).name for link in links}
    for table in Path("/proc/self/net").glob("tcp*"):
        for row in map(str.split, table.read_text().splitlines()[1:]):
            if row[3] == "0A" and f"socket:[{row[9]}]" in sockets:
                digits = row[1].partition(":")[0]
                words = [int(digits[at : at + 8], 16) for at in range(0, len(digits), 8)]
                address = ipaddress.ip_address(
                    b"".join(x.to_bytes(4, sys.byteorder) for x in words)
                )
                yield getattr(address, "ipv4_mapped", None) or address


def test_the_documented_job_agrees_with_uniq(spark, run_page, root, tmp_path):
    assert run_page("spark.md", spark=spark).failed == 0

    def run(*arguments):
        program = os.environ.get("DYNMSG_PROGRAM", root / "build/tools/cli/dynmsg")
        return subprocess.check_output([program, *arguments, "-t", "Example"], text=True)

    shards = sorted((tmp_path / "shards").iterdir())
    run("uniq", *shards, "--to", "binpb", "--to-framing", "tfrecord", "-o", "distinct.tfrecord")
    kept = [line.split()[0] for line in run("hash", "distinct.tfrecord").splitlines()]
    query = f"FROM '{tmp_path}/distinct.parquet/*.parquet' SELECT id, copies ORDER BY file, record"
    rows = duckdb.sql(query).fetchall()
    assert [fingerprint for fingerprint, _ in rows] == kept
    assert int(run("uniq", "--count", *shards).split()[0].replace(",", "")) == sum(
        copies for _, copies in rows
    )

    processes = list(descendants(os.getpid()))
    commands = [Path(f"/proc/{process}/cmdline").read_text() for process in processes]
    assert sum("CoarseGrainedExecutorBackend" in command for command in commands) == 2
    addresses = list(listening_addresses(processes))
    assert addresses
    assert all(address.is_loopback for address in addresses)


def test_the_schema_travels_with_the_job_and_values_keep_their_range(spark, make, stored, tmp_path):
    event = make(
        "Event",
        at={"seconds": 1_700_000_000, "nanos": 1000},
        waits=[{"seconds": -3, "nanos": -5000}],
        small=2**32 - 1,
        big=2**64 - 1,
        series={7: {"uint64": [2**63], "tones": ["WARM"]}},
    )
    file, type = stored(event, make("Event"))
    schema = tmp_path / "kinds.binpb"
    schema.write_bytes(type.schema().to_bytes())
    frame = spark.read.format("dynmsg").load(str(file), type="Event", descriptor_set=str(schema))
    schema.unlink()
    full, empty = frame.collect()
    assert full.at.timestamp() == 1_700_000_000.000001
    assert full.waits == [datetime.timedelta(seconds=-3, microseconds=-5)]
    assert (full.small, full.big) == (2**32 - 1, 2**64 - 1)
    assert (full.series[7].uint64, full.series[7].tones) == ([2**63], ["WARM"])
    assert tuple(empty) == (None, [], 0, 0, {})


def test_a_column_of_bytes_goes_to_structs_and_back(spark, make):
    event = make(
        "Event",
        at={"seconds": 1_700_000_000, "nanos": 1000},
        waits=[{"seconds": -3, "nanos": -5000}],
        big=2**64 - 1,
        series={7: {"uint64": [2**63], "tones": ["WARM"]}},
    )
    values = [event.serialize(), None, b""]
    frame = spark.createDataFrame([(value,) for value in values], "value binary").coalesce(1)
    # The shuffle takes the structs through Spark's own rows.
    events = frame.select(from_protobuf("value", event.type()).alias("event")).repartition(1)
    rows = events.select("event", to_protobuf("event", event.type())).collect()
    found = {row[1]: row.event and (row.event.big, row.event.waits) for row in rows}
    wait = datetime.timedelta(seconds=-3, microseconds=-5)
    assert found == {values[0]: (2**64 - 1, [wait]), None: None, b"": (0, [])}
    negative = spark.sql("SELECT named_struct('small', -1) AS event")
    with pytest.raises(Exception, match="small: -1 does not fit"):
        negative.select(to_protobuf("event", event.type())).collect()


def test_a_filter_chooses_the_rows(spark, root):
    samples = root / "tools/samples"
    frame = spark.read.format("dynmsg").load(
        str(samples / "books.jsonl"),
        type="Book",
        descriptor_set=str(samples / "library.proto"),
        where="year > 1850",
        columns='["year"]',
        skip_other_fields="true",
    )
    assert [row.year for row in frame.collect()] == [1855, 1871]


def test_a_damaged_record_fails_the_job_with_its_place(spark, tmp_path):
    (tmp_path / "rides.jsonl").write_text('{}\n{"features": 5}\n')
    frame = spark.read.format("dynmsg").load(str(tmp_path), type="Example")
    with pytest.raises(Exception, match=r"rides\.jsonl.*record 2"):
        frame.collect()


def test_fields_may_have_the_names_of_a_geometry(spark, tmp_path):
    (tmp_path / "map.proto").write_text(
        'syntax = "proto3"; message Shape { bytes wkb = 1; int32 srid = 2; }'
        "message Map { Shape one = 1; repeated Shape many = 2; map<string, Shape> named = 3; }"
    )
    shape = {"wkb": "AQ==", "srid": 4}
    record = {"one": shape, "many": [shape], "named": {"a": shape}}
    (tmp_path / "map.jsonl").write_text(json.dumps(record))
    options = {"type": "Map", "descriptor_set": str(tmp_path / "map.proto")}
    (row,) = spark.read.format("dynmsg").load(f"file:{tmp_path}/*.jsonl", **options).collect()
    assert [tuple(it) for it in (row.one, row.many[0], row.named["a"])] == [(b"\x01", 4)] * 3


@pytest.mark.parametrize(
    ("path", "names"),
    [
        ("%s/*", ["[c].pb", "a.pb", "b 1.pb", "in/d.pb"]),
        ("%s/?.pb", ["a.pb"]),
        ("%s/[^a]*.pb", ["[c].pb", "b 1.pb"]),
        ("%s/{a,i{n,t}/*}.pb", ["a.pb", "in/d.pb"]),
        ("%s/[c].pb", ["[c].pb"]),
        ("%s/\\[*", ["[c].pb"]),
        ("file:%s/a.pb", ["a.pb"]),
        ("file://%s/b%%201.pb", ["b 1.pb"]),
        ("file://localhost%s/*/*.pb", ["in/d.pb"]),
    ],
)
def test_a_path_may_be_a_glob_or_a_file_url(tmp_path, path, names):
    (tmp_path / "in").mkdir()
    for name in ("a.pb", "b 1.pb", "[c].pb", "in/d.pb", "_SUCCESS", ".a.pb.crc"):
        (tmp_path / name).touch()
    source = RecordSource({"type": "Example", "path": path % tmp_path})
    partitions = source.reader(source.schema()).partitions()
    assert [partition.value for partition in partitions] == [[str(tmp_path / it)] for it in names]


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"colums": "[]"}, "no option is named 'colums'"),
        ({"columns": json.dumps("features")}, "expected a JSON list"),
        ({"unpack_any": "yes"}, "expected true or false"),
        ({"path": "absent*"}, "is no file or folder"),
        ({"path": "absent"}, "'absent' is no file or folder"),
    ],
)
def test_a_faulty_option_is_refused(tmp_path, options, error):
    with pytest.raises(dynmsg.DataError, match=error):
        RecordSource({"type": "Example", "path": str(tmp_path)} | options).schema()
