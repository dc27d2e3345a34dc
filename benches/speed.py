#!/usr/bin/env python3
"""Times planscope through the command, Rust and Python, beside its peers, and prints a Markdown table.

Run it with the Python that has planscope and benchbox installed, with explainsql on the PATH, as a user who may
`unshare -n`: BenchBox gets no network.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import inputs
import measure
from cases import Case, cases

COLUMNS = "| Work | Command | Rust | Python | Peer | Times faster |\n|---|--:|--:|--:|---|--:|"


def build() -> tuple[str, str]:
    """The release binary, and the program that times the Rust library."""
    cargo = ["cargo", "build", "--release", "--bins", "--bench", "library", "--message-format", "json"]
    lines = subprocess.run(cargo, cwd=Path(__file__).parent, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    built = {item["target"]["name"]: item["executable"] for item in map(json.loads, lines) if item.get("executable")}
    return built["planscope"], built["library"]


def of_peer(case: Case) -> measure.Cost:
    if case.peer_python:
        return measure.of_python(case.peer_setup, case.peer_python, case.each)
    program, *arguments = shlex.split(case.peer_command)
    # By its path, as planscope is, so that neither pays for a search.
    command = (shutil.which(program) or program, *arguments)
    return measure.of_process(measure.offline(command) if program == "benchbox" else command, case.fresh, (0, 1))


def of_command(case: Case, binary: str) -> measure.Cost:
    return measure.of_process((binary, *shlex.split(case.command)), case.fresh, (case.status,))


def row(case: Case, binary: str, library: str) -> list[object]:
    command = of_command(case, binary) if case.command else None
    rust = measure.as_printed((library, *shlex.split(case.rust)), case.each) if case.rust else None
    python = measure.of_python(f"import planscope; {case.setup}", case.python, case.each) if case.python else None
    ours, peer = command or python, of_peer(case) if case.peer else None
    versus = [f"{case.peer} {peer}", f"{peer.seconds / ours.seconds:.1f}"] if peer and ours else ["", ""]
    return [case.work, command or "", rust or "", python or "", *versus]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path, help="the folder of real plans that docs/performance.md describes")
    parser.add_argument(
        "--scale", type=int, default=1, help="only the command, on large inputs this many times as large"
    )
    parser.add_argument("--only", default="", help="the rows that match this regular expression")
    args = parser.parse_args()
    samples, sizes, with_peers = args.samples.resolve(), inputs.Sizes().times(args.scale), args.scale == 1
    usual = [] if with_peers else [case.work for case in cases(inputs.Sizes())]
    binary, library = build()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.update(PLANSCOPE_CACHE_DIR=f"{folder}/cache", BENCHBOX_NO_DOWNLOAD="1")
        # In a process of its own, because a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(inputs.build, samples, binary, sizes, with_peers).result()
        os.sync()
        print(COLUMNS if with_peers else "| Work | Command |\n|---|--:|")
        for case in cases(sizes):
            if re.search(args.only, case.work) and case.work not in usual:
                cells = row(case, binary, library) if with_peers else [case.work, of_command(case, binary)]
                print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
