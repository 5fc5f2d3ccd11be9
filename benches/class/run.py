"""Grades a made-up class with `gpulab batch`, checks every score, and gives the time and the peak memory.

    python3 benches/class/run.py target/release/gpulab [plain] [resume] [slurm] [--students N]

The class comes as a zip from Canvas. No two files compile to the same code, in any run, so no cache helps.
`resume` kills the batch halfway and starts it again. `slurm` needs a cluster that shares this folder.
"""

import argparse
import csv
import io
import itertools
import secrets
import shutil
import subprocess
import tarfile
import tempfile
import time
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

KERNELS = Path(__file__).resolve().parents[2] / "kernels"
PARTS = {"saxpy": "saxpy", "scan": "scan", "find_repeats": "scan", "render": "render"}
FULL_MARKS = 87.0
SAMPLE_SECONDS = 0.5

Files = dict[str, bytes]


@dataclass(frozen=True)
class Work:
    """The references with one edit, which costs `loses` points."""

    name: str
    loses: float
    problem: str = "saxpy"
    old: str = ""
    new: str = ""
    missing: tuple[str, ...] = ()


WORK = [
    Work("right", 0),
    Work("overruns", 2.5, "saxpy", "if (i < n) ", ""),
    Work("wrong", 72, "render", "list[i], point", "list[hits.total - 1 - i], point"),
    Work("hangs", 77, "saxpy", "if (i < n) ", "while (*(volatile float*)x < 99) {} if (i < n) ", ("render",)),
    Work("broken", 72, "render", "Box tile =", "Box tile"),
    Work("miscounts", 77, "find_repeats", "*count = places[i];", "*count = 0;", ("render",)),
    Work("partial", 82, missing=("scan", "find_repeats", "render")),
]


def files_of(work: Work) -> Files:
    """Each file ends in a kernel of its own, since a comment would leave the PTX as it was."""
    files = {}
    for problem, part in PARTS.items():
        text = (KERNELS / part / "solutions" / "reference" / f"{problem}.cu").read_text()
        if problem == work.problem:
            assert work.old in text, work.name
            text = text.replace(work.old, work.new)
        if problem not in work.missing:
            text += f"\n__global__ void own_{secrets.token_hex(8)}() {{}}\n"
            files[f"kernels/{part}/{problem}.cu"] = text.encode()
    return files


def zipped(files: Files) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, contents in files.items():
            archive.writestr(path, contents)
    return buffer.getvalue()


def tarred(files: Files) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for path, contents in files.items():
            entry = tarfile.TarInfo(path)
            entry.size = len(contents)
            archive.addfile(entry, io.BytesIO(contents))
    return buffer.getvalue()


def as_a_mac_zips(files: Files) -> Files:
    inside = {f"assignment 3/{path}": contents for path, contents in files.items()}
    return {"Archive.zip": zipped(inside | {f"__MACOSX/{path}": b"\0\5\26\7" for path in inside})}


PACKINGS: list[Callable[[Files], Files]] = [
    as_a_mac_zips,
    lambda files: {"hw.tar.gz": tarred(files)},
    lambda files: {f"{Path(path).stem}-1.cu": contents for path, contents in files.items()},
    lambda files: {"hw.zip": zipped({"code.zip": zipped(files)})},
    lambda files: {Path(path).name: contents.decode().encode("utf-16") for path, contents in files.items()},
]


def make_download(file: Path, students: int) -> dict[str, float]:
    """Gives each student's expected score."""
    expected, entries, uploads = {}, {}, itertools.count(1)
    for number in range(students):
        work = WORK[number % len(WORK)]
        student = f"s{number:03}{work.name}"
        for name, contents in PACKINGS[number % len(PACKINGS)](files_of(work)).items():
            entries[f"{student}_{number + 1}_{next(uploads)}_{name}"] = contents
        expected[student] = FULL_MARKS - work.loses
    file.write_bytes(zipped(entries))
    return expected


@dataclass
class Memory:
    """The most KiB that have been resident at once, in this machine's processes of `program`."""

    program: Path
    in_all: int = 0
    in_batch: int = 0

    def watch_until(self, is_done: Callable[[], bool]) -> None:
        while not is_done():
            listing = subprocess.run(["ps", "-Aww", "-o", "rss=,args="], capture_output=True, check=True).stdout
            processes = [line.split(maxsplit=1) for line in listing.decode(errors="replace").splitlines()]
            ours = [(int(size), command) for size, command in processes if command.startswith(str(self.program))]
            self.in_all = max(self.in_all, sum(size for size, _ in ours))
            self.in_batch = max([self.in_batch] + [size for size, command in ours if " batch " in command])
            time.sleep(SAMPLE_SECONDS)


def grade(memory: Memory, root: Path, way: str, students: int) -> Path:
    command = [str(memory.program), "batch", f"{way}.zip", "--out", way, "--device", "sim"]
    gradebook = root / way / "gradebook.csv"
    if way == "resume":
        with subprocess.Popen(command, cwd=root, stdout=subprocess.DEVNULL) as first:
            records = root / way / "students"
            memory.watch_until(lambda: first.poll() is not None or len(list(records.glob("*.json"))) >= students // 2)
            first.kill()
        assert not gradebook.exists(), "the batch ended before it could be killed"
    extra = ["--slurm", "4", "--jobs", "1"] if way == "slurm" else []
    with subprocess.Popen(command + extra, cwd=root, stdout=subprocess.DEVNULL) as batch:
        memory.watch_until(lambda: batch.poll() is not None)
    assert batch.returncode == 0 or gradebook.exists(), "the batch failed"
    deadline = time.monotonic() + 300 * students
    memory.watch_until(lambda: gradebook.exists() or time.monotonic() > deadline)
    return gradebook


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("gpulab", type=Path)
    parser.add_argument("ways", nargs="*", metavar="plain|resume|slurm", default=["plain"])
    parser.add_argument("--students", type=int, default=40, metavar="N")
    parser.add_argument("--memory-limit-mib", type=int, metavar="N", help="a lower one shrinks the scored cases")
    options = parser.parse_intermixed_args()
    if not set(options.ways) <= {"plain", "resume", "slurm"}:
        parser.error("a way is plain, resume or slurm")

    with tempfile.TemporaryDirectory(dir=".") as scratch:
        root = Path(scratch).resolve()
        # A copy has a path of its own, by which its processes are told from any others.
        program = Path(shutil.copy(options.gpulab, root))
        limit = f"memory_limit_mib = {options.memory_limit_mib}\n" if options.memory_limit_mib else ""
        problems = "".join(f"[[problem]]\nname = '{name}'\n" for name in PARTS)
        (root / "course.toml").write_text(f"seed = 1\n{limit}{problems}")
        (root / "kernels").mkdir()
        gradebooks = set()
        for way in options.ways:
            expected = make_download(root / f"{way}.zip", options.students)
            memory, start = Memory(program), time.monotonic()
            text = grade(memory, root, way, options.students).read_text(encoding="utf-8-sig")
            seconds = time.monotonic() - start
            rows = list(csv.DictReader(text.splitlines()))
            wrong = [row for row in rows if not row["score"] or float(row["score"]) != expected[row["student"]]]
            assert len(rows) == len(expected) and not wrong, wrong
            gradebooks.add(text)
            print(
                f"{way}: {len(rows)} scores as expected, in {seconds:.0f} s ({seconds / len(rows):.1f} s each).",
                f"Peak memory: {memory.in_all // 1024} MiB in all, {memory.in_batch // 1024} MiB without the workers.",
                flush=True,
            )
        assert len(gradebooks) == 1, "the gradebooks differ"


if __name__ == "__main__":
    main()
