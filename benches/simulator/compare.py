#!/usr/bin/env python3
"""Times the whole `gpulab run` process on a block sum, beside Oclgrind on the same kernel.

Needs a release build of gpulab, and `oclgrind-kernel` (Debian: apt install oclgrind).
Oclgrind gets fewer threads, or it would take ten minutes; the two are compared by rate.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
BLOCK = 256


@dataclass
class Run:
    threads: int
    seconds: float
    cpu_seconds: float
    peak_megabytes: float

    @property
    def rate(self) -> float:
        return self.threads / self.seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpulab", type=Path, default=HERE.parents[1] / "target/release/gpulab")
    parser.add_argument("--threads", type=int, default=1 << 24)
    parser.add_argument("--oclgrind-threads", type=int, default=1 << 20, help="0 leaves Oclgrind out")
    parser.add_argument("--repeats", type=int, default=3, help="the median is shown")
    options = parser.parse_args()
    if not options.gpulab.exists():
        sys.exit(f"there is no {options.gpulab}: run `cargo build --release -p gpulab`")
    if options.oclgrind_threads and not shutil.which("oclgrind-kernel"):
        sys.exit("oclgrind-kernel is not installed: install it, or pass --oclgrind-threads 0")

    print("| simulator | checks | threads | seconds | CPU seconds | peak MB | threads a second | × Oclgrind |")
    print("|---|---|---|---|---|---|---|---|")
    for checked in (True, False):
        peer = None
        if options.oclgrind_threads:
            peer = median([oclgrind(options.oclgrind_threads, checked) for _ in range(options.repeats)])
            show("Oclgrind", checked, peer, peer)
        for threads in (options.threads // 10, options.threads):
            runs = [gpulab(options.gpulab, threads, checked) for _ in range(options.repeats)]
            show("gpulab", checked, median(runs), peer)


def gpulab(binary: Path, threads: int, checked: bool) -> Run:
    blocks = threads // BLOCK
    command = [str(binary.resolve()), "run", str(HERE / "block_sum.cu"), "block_sum"]
    command += [f"i32:{blocks * BLOCK}:ones", f"i32:{blocks}:uninit", "--print", "1", "--device", "sim"]
    command += ["--grid", str(blocks), "--block", str(BLOCK)] + ([] if checked else ["--no-checks"])
    return measure(command, blocks, r"(\S+)")


def oclgrind(threads: int, checked: bool) -> Run:
    blocks = threads // BLOCK
    lines = [str(HERE / "block_sum.cl"), "block_sum", f"{blocks * BLOCK} 1 1", f"{BLOCK} 1 1"]
    lines += [f"<size={4 * blocks * BLOCK} fill=1>", f"<size={4 * blocks} fill=0 dump>"]
    with tempfile.NamedTemporaryFile("w", suffix=".sim") as description:
        print(*lines, sep="\n", file=description, flush=True)
        checks = ["--data-races", "--uninitialized"] if checked else []
        return measure(["oclgrind-kernel", *checks, description.name], blocks, r"\] = (\S+)")


def measure(command: list[str], blocks: int, sum_pattern: str) -> Run:
    """Runs a process to its end, and makes sure that it printed every block's sum."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=output, stderr=errors).pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if status != 0 or re.findall(sum_pattern, output.read()) != [str(BLOCK)] * blocks:
            sys.exit(f"`{' '.join(command)}` did not give the right sums:\n{errors.read()}")
    return Run(blocks * BLOCK, seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def median(runs: list[Run]) -> Run:
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


def show(name: str, checked: bool, run: Run, peer: Run | None) -> None:
    ratio = f"{run.rate / peer.rate:,.0f}" if peer else ""
    print(
        f"| {name} | {'all' if checked else 'bounds'} | {run.threads:,} | {run.seconds:.2f} "
        f"| {run.cpu_seconds:.2f} | {run.peak_megabytes:.0f} | {run.rate:,.0f} | {ratio} |",
        flush=True,
    )


if __name__ == "__main__":
    main()
