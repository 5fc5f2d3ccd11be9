#!/usr/bin/env python3
"""Times the whole `gpulab run` process beside PoCL, which compiles the same kernels for the CPU.

It needs a release build of gpulab, a C compiler, and PoCL
(Debian: apt install pocl-opencl-icd ocl-icd-opencl-dev).
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent


@dataclass
class Job:
    kernel: str
    size: int
    arguments: list[str]
    # The number of the argument that is the output, and what each of its elements should be.
    output: int
    answer: float


@dataclass
class Run:
    seconds: float
    peak_megabytes: float
    printed: str


def block_sum(threads: int) -> Job:
    blocks = threads // 256
    buffers = [f"i32:{256 * blocks}:ones", f"i32:{blocks}:uninit"]
    return Job("sum", 256 * blocks, [*buffers, "--grid", str(blocks), "--block", "256"], 1, 256)


def product(side: int) -> Job:
    buffers = [f"f32:{side * side}:{fill}" for fill in ("ones", "ones", "uninit")]
    shape = ["--grid", f"{side // 16},{side // 16}", "--block", "16,16"]
    return Job("matmul", side, [*buffers, f"i32:{side}", *shape], 2, side)


# Each is followed by one with a tenth of its work.
JOBS = [block_sum(1 << 26), block_sum((1 << 26) // 10), product(1024), product(480)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpulab", type=Path, default=HERE.parents[1] / "target/release/gpulab")
    parser.add_argument("--repeats", type=int, default=3, help="the quickest is shown")
    options = parser.parse_args()
    if not options.gpulab.exists():
        sys.exit(f"there is no {options.gpulab}: run `cargo build --release -p gpulab`")

    print("| Kernel | Size | Checks | Seconds | Peak MB | Over PoCL's process | Over its kernel alone |")
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        peer = f"{folder}/peer"
        run(["cc", "-O2", str(HERE / "peer.c"), "-lOpenCL", "-o", peer])
        for job in JOBS:
            compare(job, options.gpulab.resolve(), peer, options.repeats)


def compare(job: Job, gpulab: Path, peer: str, repeats: int) -> None:
    theirs = [peer, (HERE / "kernels.cl").read_text(encoding="utf-8"), job.kernel, str(job.size)]
    ours = [str(gpulab), "run", str(HERE / "kernels.cu"), job.kernel, *job.arguments]
    ours += ["--device", "sim", "--budget", str(1 << 40)]
    # This also leaves both with their kernels compiled.
    run(theirs)
    # Line by line, since a child's peak memory is never less than ours was when it started.
    printing = [*ours, "--no-checks", "--print", str(job.output)]
    with subprocess.Popen(printing, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as first:
        if {float(line) for line in first.stdout or []} != {job.answer}:
            sys.exit(f"the simulator's {job.kernel} is wrong")

    rounds = [[run(theirs), run([*ours, "--no-checks"]), run(ours)] for _ in range(repeats)]
    pocl, unchecked, checked = (min(runs, key=lambda it: it.seconds) for runs in zip(*rounds, strict=True))
    alone = min(float(runs[0].printed) for runs in rounds)
    for checks, it in [("PoCL", pocl), ("bounds", unchecked), ("all", checked)]:
        figures = f"{it.seconds:.2f} | {it.peak_megabytes:.0f}"
        ratios = f"{it.seconds / pocl.seconds:.2f} | {it.seconds / alone:.2f}"
        print(f"| {job.kernel} | {job.size:,} | {checks} | {figures} | {ratios} |", flush=True)


def run(command: list[str]) -> Run:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=output, stderr=errors).pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if status != 0:
            sys.exit(f"{command[0]} failed:\n{errors.read()}")
        return Run(seconds, usage.ru_maxrss / 1024, output.read())


if __name__ == "__main__":
    main()
