"""MCAP logs, written by the format's own writer."""

import json
import re
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

from cli_case import PROGRAM, SOURCE, CliCase, delimited, npm_modules, varint

MODULES = npm_modules("@mcap/core@2.2.2")
BOAT = 'syntax = "proto3"; package boat; message Log { string text = 1; string topic = 2; }'
POSE = "message Pose { int32 step = 1; bytes padding = 2; }"
NEWER_POSE = "message Pose { int32 step = 1; bytes padding = 2; bool moored = 3; }"
START = 1_700_000_000 * 10**9
STEPS = range(1, 61)
MESSAGE, CHUNK, DATA_END = 5, 6, 15
UNINDEXED = dict.fromkeys(
    ("useChunkIndex", "useStatistics", "repeatSchemas", "repeatChannels"), False
)
KINDS = {
    "plain": {},
    "zstd": {"compression": "zstd"},
    "lz4": {"compression": "lz4"},
    "unchunked": {"options": {"useChunks": False}},
    "unindexed": {"options": {"chunkSize": 600, **UNINDEXED}},
    "no_message_index": {"options": {"chunkSize": 600, "useMessageIndex": False}},
}


def pose(step, padding=b""):
    return b"\x08" + varint(step) + (b"\x12" + delimited(padding) if padding else b"")


def records_of(log, start=8, end=None):
    """Each record's opcode, offset and end."""
    while start < (end or len(log) - 8):
        opcode, size = struct.unpack_from("<BQ", log, start)
        yield opcode, start, (start := start + 9 + size)


def chunks_of(log):
    return [(start, end) for opcode, start, end in records_of(log) if opcode == CHUNK]


def flipped(log, at):
    return log[:at] + bytes([log[at] ^ 0x10]) + log[at + 1 :]


def numbers(outcome):
    return [int(line) for line in outcome.lines]


class Mcap(CliCase):
    @classmethod
    def setUpClass(cls):
        temporary = tempfile.TemporaryDirectory()
        cls.addClassCleanup(temporary.cleanup)
        folder = Path(temporary.name)
        for name, source in (("old", BOAT + POSE), ("new", BOAT + NEWER_POSE)):
            (folder / "boat.proto").write_text(source)
            command = [PROGRAM, "compile", "-s", "boat.proto", "-o", f"{name}.binpb"]
            subprocess.run(command, cwd=folder, check=True)

        def channel(topic, type="boat.Pose", schema="old.binpb"):
            return {"topic": topic, "encoding": "protobuf", "type": type, "schema": schema}

        channels = [
            channel("/pose"),
            channel("/log", "boat.Log"),
            {"topic": "/camera", "encoding": "json"},
        ]
        # Only the first and last chunks have messages on /log.
        messages = [[0, str(START + step * 10**8), pose(step).hex()] for step in STEPS]
        messages[1:1] = [[1, str(START), b"\n\x03off".hex()], [2, str(START), b"{}".hex()]]
        messages += [[1, str(START + 7 * 10**9), b"\n\x02in".hex()]]
        usual = {"channels": channels, "messages": messages, "options": {"chunkSize": 600}}
        logs = {name: usual | kind for name, kind in KINDS.items()}
        logs["empty"] = {"channels": [], "messages": []}
        logs["versions"] = {
            "channels": [channel("/old"), channel("/new", schema="new.binpb")],
            "messages": [[0, "1", pose(1).hex()], [1, "2", (pose(2) + b"\x18\1").hex()]],
        }
        logs["broken"] = {
            "channels": [channel("/pose"), channel("/\x1b[2J", "boat.Log", "boat.proto")],
            "messages": [[0, "1", pose(1).hex()], [1, "2", ""], [0, "3", "08"]],
        }
        large = [[0, "1", pose(step, bytes(50_000)).hex()] for step in range(1, 21)]
        for name in ("plain", "zstd", "lz4"):
            logs[f"large_{name}"] = {"channels": channels, "messages": large} | KINDS[name]
        subprocess.run(
            ["node", SOURCE / "tests/tools/write_logs.js", MODULES],
            input=json.dumps([{"path": f"{name}.mcap", **log} for name, log in logs.items()]),
            text=True,
            cwd=folder,
            check=True,
        )
        cls.logs = {name: (folder / f"{name}.mcap").read_bytes() for name in logs}

    def setUp(self):
        super().setUp()
        for name, log in self.logs.items():
            self.write(f"{name}.mcap", log)

    def steps(self, *arguments, **options):
        return self.dynmsg("get", "step", "-t", "Pose", *arguments, **options)

    def test_every_kind_of_log_gives_its_messages_from_a_file_and_a_pipe(self):
        for name in KINDS:
            piped = self.steps("--framing", "mcap", stdin=self.logs[name])
            for outcome in (self.steps(f"{name}.mcap"), piped):
                self.assertEqual(numbers(outcome), list(STEPS), name)
                self.assertEqual(
                    outcome.err,
                    "note: passed over 2 records of other types\n"
                    "note: passed over 1 message in other encodings than protobuf\n",
                )
            self.assertEqual(
                self.dynmsg("get", "text", "--topic", "/log", f"{name}.mcap").lines, ["off", "in"]
            )
            self.assertIn("no findings in 62 records", self.dynmsg("check", f"{name}.mcap").err)

    def test_a_compressed_file_and_an_upper_case_name_read_the_same(self):
        packed = subprocess.check_output(["zstd", "-c"], input=self.logs["lz4"])
        self.assertEqual(numbers(self.steps(self.write("A.MCAP.ZST", packed))), list(STEPS))

    def test_show_gives_each_message_its_topic_time_and_type(self):
        self.assertEqual(
            self.dynmsg("show", "--limit", 2, "zstd.mcap").lines,
            [
                "# zstd.mcap:1 /pose 1700000000.100000000 boat.Pose",
                "step: 1",
                "# zstd.mcap:2 /log 1700000000.000000000 boat.Log",
                'text: "off"',
            ],
        )

    def test_describe_lists_topics_with_and_without_a_summary(self):
        for name in KINDS:
            self.assertEqual(
                [line.split() for line in self.dynmsg("describe", "-s", f"{name}.mcap").lines],
                [
                    ["topic", "messages", "encoding", "type"],
                    ["/camera", "1", "json", "-"],
                    ["/log", "2", "protobuf", "boat.Log"],
                    ["/pose", "60", "protobuf", "boat.Pose"],
                ],
            )
        self.assertEqual(
            self.dynmsg("describe", "-s", "lz4.mcap", "--to", "json").json()[1],
            {"topic": "/log", "messages": 2, "encoding": "protobuf", "type": "boat.Log"},
        )
        self.assertNotIn("\x1b", self.dynmsg("describe", "-s", "broken.mcap").out)
        cut = self.write("cut.mcap", self.logs["plain"][: chunks_of(self.logs["plain"])[1][1]])
        self.assertIn("/pose", self.fails("describe", "-s", cut, saying="the log ends").out)

    def test_a_log_is_a_schema_for_other_files(self):
        self.assertIn("int32 step = 1;", self.dynmsg("describe", "-s", "lz4.mcap", "Pose").out)
        self.assertEqual(self.steps("-s", "lz4.mcap", stdin=pose(9)).out, "9\n")

    def test_the_index_spares_chunks_without_the_topic(self):
        for name, has_index in (("zstd", True), ("unindexed", False), ("no_message_index", False)):
            log = self.logs[name]
            self.write("x.mcap", flipped(log, chunks_of(log)[1][1] - 9))
            outcome = self.dynmsg(
                "get", "text", "--topic", "/log", "x.mcap", status=0 if has_index else 2
            )
            self.assertEqual(outcome.lines, ["off", "in"] if has_index else ["off"])

    def test_a_cut_log_gives_every_whole_message_and_then_the_error(self):
        for name in ("plain", "unchunked"):
            log = self.logs[name]
            ends = [end for opcode, _, end in records_of(log) if opcode == MESSAGE]
            for start, end in chunks_of(log):
                ends += [
                    it for opcode, _, it in records_of(log, start + 49, end) if opcode == MESSAGE
                ]
            del ends[2]  # It is JSON.
            cuts = [0, 5, ends[0] - 1, ends[0], ends[30] + 3, ends[30] + 20, ends[-1], len(log) - 1]
            for cut in cuts:
                self.write("cut.mcap", log[:cut])
                for source in (["cut.mcap"], ["--framing", "mcap"]):
                    outcome = self.fails("hash", *source, stdin=log[:cut], saying="the log ends")
                    self.assertEqual(len(outcome.lines), sum(end <= cut for end in ends), cut)

    def test_a_cut_chunk_gives_what_can_be_decompressed(self):
        log = self.logs["large_zstd"]
        cut = self.write("cut.mcap", log[: chunks_of(log)[0][1] - 8])
        # zstd's blocks hold 128 KiB, and all but the last of the eight are whole.
        self.assertEqual(numbers(self.steps(cut, status=2)), list(range(1, 19)))
        log = self.logs["large_lz4"]
        cut = self.write("cut.mcap", log[: chunks_of(log)[0][1] - 1])
        self.assertEqual(numbers(self.steps(cut, status=2)), list(range(1, 21)))

    def test_a_chunk_whose_sizes_were_never_filled_in_is_read(self):
        log = bytearray(self.logs["large_plain"])
        start, end = chunks_of(log)[0]
        for at, size in ((1, 8), (25, 12), (41, 8)):
            log[start + at : start + at + size] = b"\xff" * size
        outcome = self.steps(self.write("cut.mcap", log[: end - 1]), status=2)
        self.assertEqual(numbers(outcome), list(range(1, 20)))

    def test_each_checksum_is_verified(self):
        log, loose = self.logs["plain"], self.logs["unchunked"]
        data_end = next(end for opcode, _, end in records_of(log) if opcode == DATA_END)
        last_message = max(end for opcode, _, end in records_of(loose) if opcode == MESSAGE)
        for damaged, message in [
            (flipped(log, chunks_of(log)[1][1] - 1), "a chunk does not match its checksum"),
            (flipped(loose, last_message - 1), "the log's data does not match its checksum"),
            (flipped(log, len(log) - 40), "the log's summary does not match its checksum"),
            (flipped(log, data_end - 1), "the log's data does not match its checksum"),
            (log + log, "other bytes follow"),
            (log[:data_end] + bytes(99), "opcode 0"),
            (b"garbage, and no log", "does not start as an MCAP log"),
        ]:
            self.write("x.mcap", damaged)
            findings = self.dynmsg("check", "--to", "json", "x.mcap", status=1).json()["findings"]
            self.assertEqual(len(findings), 1, findings)
            self.assertIn(message, findings[0]["message"])

    def test_check_goes_on_after_a_damaged_chunk_that_had_the_channels(self):
        log = self.logs["plain"]
        start, end = chunks_of(log)[0]
        lost = sum(opcode == MESSAGE for opcode, _, _ in records_of(log, start + 49, end)) - 1
        self.write("x.mcap", flipped(log, end - 1))
        report = self.dynmsg("check", "--to", "json", "x.mcap", status=1).json()
        self.assertEqual([it["offset"] for it in report["findings"]], [start])
        self.assertEqual(report["records"] - report["faulty_records"], 62 - lost)

    def test_a_faulty_schema_matters_only_to_its_own_messages(self):
        self.fails("show", "broken.mcap", saying=["record 2", "schema of topic"])
        offset = chunks_of(self.logs["broken"])[0][1] - 1
        outcome = self.fails(
            "get", "step", "--topic", "/pose", "broken.mcap", saying=f"record 2, byte {offset}"
        )
        self.assertEqual(outcome.out, "1\n")

    def test_what_holds_one_type_refuses_a_mix(self):
        for command in (
            ["convert", "-o", "x.jsonl"],
            ["uniq"],
            ["stats"],
            ["get", "step"],
            ["set", "step=1"],
            ["report"],
        ):
            self.fails(
                *command, "plain.mcap", saying="of type boat.Log, but all must be of type boat.Pose"
            )
        self.assertFalse((self.folder / "x.jsonl").exists())

    def test_every_command_reads_one_topic(self):
        topic = ("--topic", "/pose", "lz4.mcap")
        self.assertEqual(self.dynmsg("convert", *topic).data, delimited(*map(pose, STEPS)))
        self.assertEqual(self.dynmsg("set", "step=5", *topic).data, delimited(pose(5)) * 60)
        self.assertEqual(
            self.dynmsg("uniq", "--count", *topic, "zstd.mcap").out,
            "120 records, 60 distinct, 60 duplicates\n",
        )
        self.assertEqual(self.dynmsg("stats", "--to", "json", *topic).json()["bytes"], 120)
        self.assertIn("step", self.dynmsg("explain", *topic).out)
        self.assertIn("boat.Pose", self.dynmsg("guess", "-s", "plain.mcap", *topic).lines[0])
        self.assertIn("boat.Pose", self.dynmsg("report", *topic).out)
        self.assertEqual(self.dynmsg("diff", *topic, "zstd.mcap").out, "")
        self.write("x.delimited", delimited(*map(pose, STEPS[:-1]), pose(99)))
        self.assertIn("99", self.dynmsg("diff", *topic, "x.delimited", status=1).out)

    def test_versions_of_a_type_keep_their_fields_or_are_counted(self):
        both = self.dynmsg("convert", "--to", "json", "versions.mcap")
        self.assertEqual((both.lines, both.err), (['{"step":1}', '{"step":2,"moored":true}'], ""))
        first = self.steps("versions.mcap")
        self.assertEqual(numbers(first), [1, 2])
        self.assertIn("read 1 record of another version", first.err)
        given = ("-s", self.write("boat.proto", BOAT + NEWER_POSE), "-t", "Pose")
        self.assertEqual(self.dynmsg("get", "moored", *given, "versions.mcap").lines[-1], "true")

    def test_tokens_and_ranges_go_through_chunks(self):
        for name in KINDS:
            first = self.steps("--limit", 35, f"{name}.mcap")
            token = first.err.split()[-1]
            self.assertTrue(token.startswith("dm1m-"))
            for source in ([f"{name}.mcap"], ["--framing", "mcap"]):
                rest = self.steps("--resume-token", token, *source, stdin=self.logs[name])
                self.assertEqual(numbers(first) + numbers(rest), list(STEPS), name)
        self.fails("show", "--resume-token", token, "zstd.mcap", saying="does not fit")
        self.assertEqual(numbers(self.steps("--tail", 2, "lz4.mcap")), [59, 60])
        self.assertEqual(numbers(self.steps("--skip", 58, "lz4.mcap")), [59, 60])

    def test_expressions_see_topic_and_log_time(self):
        if "select" not in self.dynmsg("--help").out.split():
            self.skipTest("this build has no expressions")
        late = ("--where", 'log_time >= timestamp("2023-11-14T22:13:25.9Z") && topic == "/pose"')
        self.assertEqual(
            self.dynmsg("select", "-t", "Pose", *late, "zstd.mcap").lines,
            [
                "topic\tlog_time\tstep\tpadding",
                "/pose\t2023-11-14T22:13:25.900Z\t59\t",
                "/pose\t2023-11-14T22:13:26Z\t60\t",
            ],
        )
        clash = self.dynmsg("select", "-t", "Log", "-e", "topic", "-e", "mcap_topic", "lz4.mcap")
        self.assertEqual(clash.lines[1], "\t/log")
        self.assertEqual(self.dynmsg("select", "--count", "lz4.mcap").out, "62\n")
        newer = self.dynmsg("convert", "--to", "json", "--where", "step > 1", "versions.mcap")
        self.assertEqual(newer.out, '{"step":2,"moored":true}\n')
        self.assertEqual(self.dynmsg("select", "--count", *late, "empty.mcap").out, "0\n")
        self.fails("show", "--where", "step > 1", "lz4.mcap", saying="all must be of type")

    def test_a_slow_pipe_is_answered_chunk_by_chunk(self):
        log = self.logs["zstd"]
        end = chunks_of(log)[0][1]
        with self.start("get", "step", "-t", "Pose", "--framing", "mcap") as process:
            process.stdin.write(log[: end + 3])
            process.stdin.flush()
            self.assertEqual(process.stdout.readline(), b"1\n")
            process.stdin.write(log[end + 3 :])
            process.stdin.close()
            self.assertEqual(process.stdout.readlines()[-1], b"60\n")
        self.assertEqual(process.returncode, 0)

    def test_memory_stays_flat_over_a_gigabyte(self):
        log = self.logs["large_plain"]
        start, end = chunks_of(log)[0]
        with self.start("check", "--framing", "mcap") as process:

            def peak_after(chunks):
                for _ in range(chunks):
                    process.stdin.write(log[start:end])
                status = Path(f"/proc/{process.pid}/status").read_text()
                return int(re.search(r"VmHWM:\s*(\d+)", status)[1])

            process.stdin.write(log[:start])
            early, late = peak_after(100), peak_after(1000)
            err = process.communicate(b"\2\x14" + bytes(27) + log[:8])[1]
        self.assertEqual(err, b"no findings in 22000 records\n")
        self.assertLess(late - early, 32 << 10)  # KiB. A sanitizer holds some freed memory back.

    def test_what_cannot_work_is_refused(self):
        log = "plain.mcap"
        self.fails(
            "show",
            "-s",
            "library.proto",
            "-t",
            "Book",
            stdin=self.logs["plain"],
            saying="--framing mcap",
        )
        self.fails("convert", "books.jsonl", "-o", "x.mcap", saying="does not write")
        self.fails("convert", "-t", "Pose", log, "-o", log, "--to", "json", saying="would lose")
        self.assertEqual(self.read(log), self.logs["plain"])
        self.fails("show", "--topic", "/pose", "shelf.binpb", saying="only on an MCAP log")
        self.fails("show", "--envelope", "confluent", log, saying="no envelope")
        self.fails("show", "--from", "json", log, saying="only binpb")
        self.fails("show", "-s", "library.proto", log, saying="-s needs -t")
        self.fails("stats", "-t", "Posed", log, saying='no record is of a type named "Posed"')
        self.fails("stats", "empty.mcap", saying="no record to take the type from")
        self.fails("show", "--max-record-size", 1, log, saying="record of 2 bytes")
        self.assertIn('no topic named "pose"', self.dynmsg("show", "--topic", "pose", log).err)
        self.assertEqual(self.dynmsg("show", "empty.mcap").out, "")


if __name__ == "__main__":
    unittest.main()
