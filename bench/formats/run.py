"""Batch lookups in other systems' formats against those systems' own code.

Usage: run.py BUILD_DIR [FORMAT...]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pyspark

HERE = Path(__file__).parent
SPARK_JARS = (Path(pyspark.__file__).parent / "jars").glob("spark-sketch*.jar")
JARS = ":".join(map(str, ["/usr/share/java/guava.jar", *SPARK_JARS]))
JVM = ["java", "-Xms2g", "-XX:+UseSerialGC", "-XX:+UseTransparentHugePages"]
DEBIAN_GO = {"GO111MODULE": "off", "GOPATH": "/usr/share/gocode"}
PEERS = {
    "guava": {"java": "Guava"},
    "spark": {"java": "Spark"},
    "spark-v2": {"java": "Spark"},
    "dcso": {"go": "DCSO"},
    "parquet": {"boost-xxh64": "Boost, XXH64", "boost-own": "Boost, its own hash"},
}


def measure(*command: str | Path) -> list[tuple[int, float]]:
    """Hits and nanoseconds a key, for each mix of keys."""
    output = subprocess.check_output(command, text=True, env=os.environ | DEBIAN_GO)
    return [(int(hits), float(time)) for hits, time in map(str.split, output.splitlines())]


def compare(lookups: Path, file_format: str, key_type: str, members: int, folder: Path) -> None:
    job = [key_type, str(members), str(folder)]
    files = [folder / name for name in ("filter", "0", "50", "100")]
    ours = measure(lookups, file_format, *job)
    for peer, name in PEERS[file_format].items():
        if peer == "java":
            theirs = measure(*JVM, "-cp", JARS, HERE / "Peers.java", file_format, key_type, *files)
        elif peer == "go":
            theirs = measure("go", "run", HERE / "dcso_peer.go", *files)
        else:
            theirs = measure(lookups, peer, *job)
        cells = []
        for (our_hits, our_time), (hits, time) in zip(ours, theirs, strict=True):
            if hits != our_hits and not peer.startswith("boost"):
                sys.exit(f"{name} found {hits} keys in the file where we found {our_hits}")
            cells.append(f"{our_time:.1f} / {time:.1f} = **{time / our_time:.1f}x**")
        print(f"| {file_format} | {name} | {key_type} | {members:,} | {' | '.join(cells)} |")


def main() -> None:
    lookups = Path(sys.argv[1]) / "bench/formats/formats_lookups"
    print("Nanoseconds a lookup: maybeset / peer = speed-up\n")
    print("| Format | Peer | Keys | Members | None present | Half present | All present |")
    print("|---|---|---|---:|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for file_format in sys.argv[2:] or PEERS:
            for key_type in ["text"] if file_format == "dcso" else ["integer", "text"]:
                for members in (90_000, 10_000_000):
                    compare(lookups, file_format, key_type, members, Path(folder))


if __name__ == "__main__":
    main()
