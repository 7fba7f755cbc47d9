"""The taxi trips as workloads for whole commands: as `Example`s, and as a flat message."""

import base64
import gzip
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

RIDE = Path(__file__).resolve().parent / "ride.proto"


@dataclass
class Workload:
    name: str
    type: str
    schema: list[Path]  # Empty for the bundled ones.
    fare: str  # A path.
    sample: Path  # Each trip once.
    file: Path  # The sample, again and again.
    records: int

    def flags(self) -> list[str | Path]:
        return ["-t", self.type, *(f"-s{path}" for path in self.schema)]


def flat_ride(example: str) -> str:
    """From and to a line of JSON."""
    ride = {}
    for name, feature in json.loads(example)["features"]["feature"].items():
        for kind, values in feature.items():
            for value in values.get("value", []):
                ride[name] = base64.b64decode(value).decode() if kind == "bytesList" else value
    return json.dumps(ride) + "\n"


def repeated(dynmsg: Path, sample: Path, count: int, records: int) -> Path:
    file = sample.with_stem("many-" + sample.stem)
    first: list[str | Path] = [dynmsg, "convert", "--limit", str(records % count), sample]
    rest = subprocess.run(first, check=True, capture_output=True).stdout
    file.write_bytes(sample.read_bytes() * (records // count) + rest)
    return file


def make_workloads(dynmsg: Path, data: Path, folder: Path, scale: float = 1) -> list[Workload]:
    """Writes them to `folder`, from taxi.tfrecord.gz in the folder of outside data."""
    examples, rides = folder / "examples.tfrecord", folder / "rides.delimited"
    examples.write_bytes(gzip.decompress((data / "data/taxi.tfrecord.gz").read_bytes()))
    as_json: list[str | Path] = [dynmsg, "convert", "-t", "Example", "--to", "json", examples]
    lines = subprocess.run(as_json, check=True, stdout=subprocess.PIPE, text=True).stdout.split(
        "\n"
    )
    lines.pop()
    subprocess.run(
        [dynmsg, "convert", "-s", RIDE, "-t", "Ride", "--framing", "lines", "-o", rides],
        input="".join(map(flat_ride, lines)).encode(),
        check=True,
    )

    def workload(
        name: str, type: str, schema: list[Path], fare: str, sample: Path, size: int
    ) -> Workload:
        records = round(size * scale)
        file = repeated(dynmsg, sample, len(lines), records)
        return Workload(name, type, schema, fare, sample, file, records)

    feature = 'features.feature["fare"].float_list.value[0]'
    return [
        workload("flat rides", "Ride", [RIDE], "fare", rides, 2_000_000),
        workload("Examples", "Example", [], feature, examples, 500_000),
    ]
