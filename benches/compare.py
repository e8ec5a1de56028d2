#!/usr/bin/env python3
"""Reproduces the comparisons in docs/performance.md, as Markdown tables. It needs Linux, g++, a JDK and GNU time.

    benches/compare.py [--against BINARY] [SECTION]...

With no section, it runs them all. `release` needs --against, which names a build of the
release e04275b, and holds this build to its floors against that one. It builds mazebench, unless MAZEBENCH names a binary. ROUNDS
is how often each thing is timed. It exits with 1 if a figure is under its floor.

Each input file is written in one piece. Linux can take longer to map one that was written in small
pieces, and `solve` then takes up to a sixth longer.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PEERS = ROOT / "benches" / "peers"
MAZEBENCH = os.environ.get("MAZEBENCH") or str(ROOT / "target" / "release" / "mazebench")
ALL_CORES = os.sched_getaffinity(0)
ROUNDS = int(os.environ.get("ROUNDS", 7))

# A puzzle, a family, a size and a number of cases.
FILES = [
    ("abbott", "random", 9, 60_000),
    ("robot", "random", 100, 3_000),
    ("robot", "maze", 99, 3_000),
    ("guard", "corners", 4096, 1),
]
PUZZLES = ["abbott", "guard", "robot"]
GUARD_MAZE_FLOOR = 1.3
LABYRINTH = ROOT / "examples" / "labyrinth"
# A right program for it in each language, and the least gain in cases over the release.
LABYRINTH_PROGRAMS = [
    ("Python", LABYRINTH / "class" / "a.py", 20),
    ("Java", PEERS / "Labyrinth.java", 6),
    ("C++", LABYRINTH / "reference.cpp", 3),
]
MOST_FIRST_RUN_OVER_COMPILE = 3
MOST_EDIT_OVER_COMPILE = 0.7
# Two builds of the same solvers differ by about this share.
NOISE = 0.03
WORST_FLOOR = 0.9
MOST_VALIDATE_OVER_SOLVE = 4

misses: list[str] = []


def expect(holds: bool, what: str) -> None:
    if not holds:
        misses.append(what)


def mazebench(*arguments: object, build: str = MAZEBENCH, **environment: str) -> bytes:
    words = [build, *map(str, arguments)]
    return subprocess.run(words, check=True, capture_output=True, env=os.environ | environment).stdout


def seconds(words: list[str], stdin: str = os.devnull, **environment: str) -> float:
    """The wall time of one run, which is started with as little ado as Python allows."""
    streams = [
        (os.POSIX_SPAWN_OPEN, 0, stdin, os.O_RDONLY, 0),
        (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
        (os.POSIX_SPAWN_DUP2, 1, 2),
    ]
    variables = {"PATH": os.environ["PATH"], **environment}
    started = time.perf_counter()
    _, status = os.waitpid(os.posix_spawnp(words[0], words, variables, file_actions=streams), 0)
    took = time.perf_counter() - started
    assert status == 0, f"{words} failed"
    return took


def in_turns(*runs, rounds: int = ROUNDS) -> list[float]:
    """The median of each measurement. They take turns, so that noise falls on all alike."""
    measured = [[run() for run in runs] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*measured)]


def use_one_core() -> None:
    os.sched_setaffinity(0, {max(ALL_CORES)})


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" + "|--:" * (len(cells) - 1) + "|")


def figure(ratio: float) -> str:
    return f"{ratio:.0f}" if ratio >= 10 else f"{ratio:.1f}" if ratio >= 1.5 else f"{ratio:.2f}"


def mean_and_range(ratios: list[float]) -> str:
    mean = statistics.geometric_mean(ratios)
    return f"{figure(mean)} ({figure(min(ratios))} to {figure(max(ratios))})"


def compiled_peer(puzzle: str) -> str:
    binary = Path(puzzle).resolve()
    if not binary.exists():
        subprocess.run(["g++", "-O2", "-w", PEERS / f"{puzzle}.cpp", "-o", binary], check=True)
    return str(binary)


def generated(puzzle: str, family: str, size: int, count: int) -> str:
    """A file of cases. A single case is one with a solution, since a sealed start costs nothing."""
    path = Path(f"{puzzle}-{family}-{size}-{count}.in")
    for seed in range(1, 100):
        options = ["--family", family, "--size", size, "--count", count, "--seed", seed]
        path.write_bytes(mazebench("gen", "--puzzle", puzzle, *options))
        if mazebench("solve", path) != b"-1\n":
            break
    return str(path)


def bench_times(*options: object, **environment: str) -> dict:
    """By puzzle, family and size, the median time of each solver."""
    times = defaultdict(dict)
    for each in json.loads(mazebench("bench", "--seed", 1, "--json", *options, **environment))["rows"]:
        times[each["puzzle"], each["family"], each["size"]][each["solver"]] = each["median_ns"]
    return times


def solvers() -> None:
    runs = {"AVX2": bench_times(), "portable": bench_times(MAZEBENCH_PORTABLE="1")}
    heading("Puzzle", "`packed` over `reference`", "`packed` over `scalar`", "The same, portable path")
    for puzzle in PUZZLES:

        def ratios(run: str, baseline: str) -> list[float]:
            return [each[baseline] / each["packed"] for key, each in runs[run].items() if key[0] == puzzle]

        over_scalar = ratios("AVX2", "scalar")
        columns = [ratios("AVX2", "reference"), over_scalar, ratios("portable", "scalar")]
        row(puzzle, *map(mean_and_range, columns))
        expect(min(over_scalar) >= WORST_FLOOR, f"{puzzle}: its worst family")
    heading("Puzzle", "`packed` over `scalar`, by family")
    for puzzle in PUZZLES:
        own = [(each["scalar"] / each["packed"], key[1]) for key, each in runs["AVX2"].items() if key[0] == puzzle]
        row(puzzle, ", ".join(f"`{family}` {figure(ratio)}" for ratio, family in sorted(own, reverse=True)))


def large() -> None:
    sizes = [100, 1000, 4096]
    heading("Workload", *(f"{size:,}" for size in sizes))
    for puzzle, families in [("guard", ["corners", "maze"]), ("robot", ["random", "maze", "staircase"])]:
        options = ["--family", ",".join(families), "--size", ",".join(map(str, sizes))]
        times = bench_times("--puzzle", puzzle, "--solver", "scalar,packed", *options)
        for family in families:
            pairs = [times[puzzle, family, size] for size in sizes]
            cells = [f"{each['packed'] / 1e6:.3g} ms ({figure(each['scalar'] / each['packed'])})" for each in pairs]
            row(f"{puzzle} `{family}`", *cells)
            if (puzzle, family) == ("guard", "maze"):
                expect(all(each["scalar"] / each["packed"] >= GUARD_MAZE_FLOOR for each in pairs), "guard maze")


def files() -> None:
    heading("File", "Size", "C++", "`solve`", "Ratio", "Portable path", "`validate` over `solve`")
    for puzzle, family, size, count in FILES:
        peer, path = compiled_peer(puzzle), generated(puzzle, family, size, count)
        with open(path) as stdin:
            assert subprocess.run(peer, stdin=stdin, capture_output=True).stdout == mazebench("solve", path)
        use_one_core()
        solve = [MAZEBENCH, "solve", "--jobs", "1", path]
        # A school of this size is beyond the judge's limits, so there is no valid file to time.
        is_valid = puzzle != "guard"
        theirs, ours, portable, validating = in_turns(
            lambda: seconds([peer], path),
            lambda: seconds(solve),
            lambda: seconds(solve, MAZEBENCH_PORTABLE="1"),
            lambda: seconds([MAZEBENCH, "validate", "--jobs", "1", path]) if is_valid else 0,
        )
        times = [f"{theirs * 1e3:,.0f} ms", f"{ours * 1e3:.0f} ms"]
        ratios = [figure(theirs / ours), figure(theirs / portable), figure(validating / ours) if is_valid else ""]
        row(f"{count:,} {puzzle} `{family}`, side {size:,}", f"{os.path.getsize(path) / 1e6:.0f} MB", *times, *ratios)
        expect(validating / ours <= MOST_VALIDATE_OVER_SOLVE, f"{puzzle} {family}: validate over solve")


def memory() -> None:
    heading("File", "Peak memory of `solve`")
    largest = [("guard", "maze"), ("guard", "snake"), ("robot", "maze"), ("robot", "staircase")]
    workloads = [("robot", "random", 100, 100_000, 16), *((*each, 4096, 1, 64) for each in largest)]
    for puzzle, family, size, count, most_mib in workloads:
        path = generated(puzzle, family, size, count)
        words = ["time", "--format", "%M", MAZEBENCH, "solve", path]
        mib = int(subprocess.run(words, check=True, capture_output=True).stderr) / 1024
        row(f"{count:,} {puzzle} `{family}`, side {size:,}", f"{mib:.0f} MiB")
        expect(mib < most_mib, f"{puzzle} {family}: memory")
        os.remove(path)


def cases_a_second(*options: object, build: str = MAZEBENCH) -> float:
    report = json.loads(mazebench("stress", "--seed", 1, "--json", *options, build=build))
    return report["puzzles"][0]["cases"] / report["puzzles"][0]["seconds"]


def warm() -> None:
    case = generated("guard", "random", 13, 1)
    programs = [("C++", "guard.cpp", [compiled_peer("guard")], 2.5), ("Python", "guard.py", [sys.executable, str(PEERS / "guard.py")], 6)]
    if shutil.which("javac"):
        subprocess.run(["javac", "-d", ".", PEERS / "Guard.java"], check=True)
        programs.append(("Java", "Guard.java", ["java", "-XX:+UseSerialGC", "-XX:-UsePerfData", "Guard"], 10))
    else:
        print("Java is skipped: javac is not installed", file=sys.stderr)
    os.environ["PYTHON"] = sys.executable
    use_one_core()
    heading("Language", "Bare starts a second", "`stress --fresh`", "`stress`", "`stress` over bare starts")
    for language, source, words, floor in programs:

        def bare_starts() -> float:
            times = [seconds(words, case)]
            while sum(times) < 0.5:
                times.append(seconds(words, case))
            return len(times) / sum(times)

        stress = ["--puzzle", "guard", "--jobs", 1, "--exec", PEERS / source]
        bare, fresh, warmed = in_turns(
            bare_starts,
            lambda: cases_a_second(*stress, "--fresh", "--time", "2s" if language == "C++" else "5s"),
            lambda: cases_a_second(*stress, "--time", "5s"),
        )
        row(language, f"{bare:,.0f}", f"{fresh:,.0f}", f"{warmed:,.0f}", figure(warmed / bare))
        expect(warmed / bare >= floor, f"{language}: stress over bare starts")


def cores() -> None:
    heading("Work", "One core", f"{len(ALL_CORES)} cores", "Ratio")
    for puzzle in PUZZLES:
        stress = ["--puzzle", puzzle, "--time", "1s"]
        one, every = in_turns(lambda: cases_a_second(*stress, "--jobs", 1), lambda: cases_a_second(*stress))
        row(f"`stress` on the {puzzle} solvers", f"{one:,.0f} cases/s", f"{every:,.0f} cases/s", figure(every / one))
    stress = ["--puzzle", "robot", "--max-size", 12, "--exec", compiled_peer("robot"), "--time", "1s"]
    one, every = in_turns(lambda: cases_a_second(*stress, "--jobs", 1), lambda: cases_a_second(*stress))
    row("`stress` on robot.cpp, sides to 12", f"{one:,.0f} cases/s", f"{every:,.0f} cases/s", figure(every / one))
    solve = [MAZEBENCH, "solve", generated("abbott", "random", 9, 300_000)]
    one, every = in_turns(lambda: seconds([*solve, "--jobs", "1"]), lambda: seconds(solve))
    row("`solve` on 300,000 abbott mazes", f"{one * 1e3:.0f} ms", f"{every * 1e3:.0f} ms", figure(one / every))


def judge() -> None:
    mazebench("gen", "--puzzle", "guard", "--count", 500, "--seed", 1, "--out", "tests")
    peer = compiled_peer("guard")
    loop = f"for test in tests/*.in; do '{peer}' < $test | cmp -s - ${{test%.in}}.ans || exit 1; done"
    use_one_core()
    theirs, ours = in_turns(
        lambda: seconds(["sh", "-c", loop]),
        lambda: seconds([MAZEBENCH, "judge", "tests", "--exec", peer]),
    )
    heading("Work", "A shell loop with `cmp`", "`judge`", "Ratio")
    row("500 guard tests, one core", f"{theirs:.2f} s", f"{ours:.2f} s", figure(theirs / ours))


def confinement() -> None:
    runs = 500
    mazebench("gen", "--puzzle", "guard", "--count", runs, "--seed", 1, "--out", "many")
    mazebench("gen", "--puzzle", "guard", "--count", 10, "--seed", 1, "--out", "few")
    os.mkdir("class")
    for student in range(30):
        source = PEERS / ("guard.cpp" if student % 3 else "guard.py")
        Path(f"class/{student}{source.suffix}").write_text(source.read_text() + "\n" * student)

    def both_ways(*arguments: str) -> list[float]:
        def timed(option: str) -> Callable[[], float]:
            return lambda: seconds([MAZEBENCH, "judge", *arguments, option], MAZEBENCH_CACHE="off")

        return in_turns(timed("--no-confine"), timed("--confine"))

    heading("Work", "Not confined", "Confined", "Added")
    free, confined = both_ways("few", "--submissions", "class")
    row("30 students on 10 tests, with their builds", f"{free:.2f} s", f"{confined:.2f} s", f"{confined / free - 1:.0%}")
    expect(confined / free <= 1.1, "confinement: a class")
    use_one_core()
    free, confined = (total / runs * 1e3 for total in both_ways("many", "--exec", compiled_peer("guard")))
    row("One run of a C++ program, one core", f"{free:.2f} ms", f"{confined:.2f} ms", f"{confined - free:.2f} ms")
    expect(confined - free <= 0.5, "confinement: one run")


def labyrinth() -> str:
    """The example with the judge's own limits, in a description beside its files."""
    shutil.copytree(LABYRINTH, "labyrinth", dirs_exist_ok=True)
    text = (LABYRINTH / "problem.toml").read_text().replace("<= 200", "<= 1000").replace('"1s"', '"10s"')
    Path("labyrinth/problem.toml").write_text(text)
    return "labyrinth/problem.toml"


def random_labyrinth(side: int) -> str:
    made = subprocess.run([compiled_peer("labyrinth_gen"), "1", str(side)], check=True, capture_output=True)
    Path(f"{side}.in").write_bytes(made.stdout)
    return f"{side}.in"


def cases_in_a_default_run(source: Path, build: str = MAZEBENCH) -> int:
    words = ["stress", "--puzzle", labyrinth(), "--exec", source, "--seed", 1, "--json"]
    return json.loads(mazebench(*words, build=build, PYTHON=sys.executable))["puzzles"][0]["cases"]


def default_runs() -> None:
    reference, generator = Path("reference").resolve(), compiled_peer("labyrinth_gen")
    subprocess.run(["g++", "-O2", LABYRINTH / "reference.cpp", "-o", reference], check=True)
    subprocess.run(["javac", "-d", ".", PEERS / "Labyrinth.java"], check=True)
    commands = {"Python": f"'{sys.executable}' '{LABYRINTH}/class/a.py'", "Java": "java Labyrinth", "C++": f"'{reference}'"}
    heading("Language", "A shell loop", "`stress`", "Ratio")
    for language, source, _ in LABYRINTH_PROGRAMS:
        # A walk may differ from the reference's and be right, so the loop goes on whatever `cmp` says.
        step = f"'{generator}' $seed -10 > in; '{reference}' < in > ans; {commands[language]} < in > out; cmp -s ans out"
        loop = f"seed=0; while true; do seed=$((seed + 1)); {step}; echo; done"
        theirs, ours = in_turns(
            lambda: len(subprocess.run(["timeout", "10", "sh", "-c", loop], capture_output=True).stdout),
            partial(cases_in_a_default_run, source),
            rounds=3,
        )
        row(language, f"{theirs:,}", f"{ours:,}", figure(ours / theirs))


def waits() -> list[tuple[str, list[str], float]]:
    """Short commands on the labyrinth, each with its least gain over the release."""
    puzzle, program = f"--puzzle {labyrinth()} --jobs 1", "labyrinth/reference.cpp"
    sample = "labyrinth/sample.in labyrinth/sample.ans labyrinth/sample.ans"
    first_case = f"--exec {program} --cases 1 --seed 1"
    lines = [
        ("`gen` at 1000x1000", f"gen {puzzle} --size 1000 --family random --seed 1", 2.5),
        ("`validate` at 1000x1000", f"validate {puzzle} {random_labyrinth(1000)}", 4),
        ("`init` on a 1000x1000 sample", "init --sample 1000.in", 10),
        ("`check` on a tiny test", f"check {puzzle} {sample}", 8),
        ("`stress --cases 1`", f"stress {puzzle} {first_case}", 3),
        ("The same from a 400x400 sample", f"stress --jobs 1 --sample {random_labyrinth(400)} --reference {program} {first_case}", 5),
        ("`fuzz --exec` on 1,000 inputs", f"fuzz {puzzle} --exec {program} --skip damage --runs 1000 --seed 1", 2.5),
    ]
    return [(name, line.split(), floor) for name, line, floor in lines]


def cached(words: list[str]) -> Callable[[], float]:
    """Times a command whose builds are in the cache."""
    timed = partial(seconds, words, MAZEBENCH_CACHE=os.path.abspath("cache"))
    timed()
    return timed


def over_one_compile(cache: str) -> float:
    """Times `stress` on a program with an easy bug, which is saved anew each time."""
    lines = (LABYRINTH / "sol.cpp").read_text().splitlines()
    text = "\n".join(["#include <bits/stdc++.h>", *(line for line in lines if not line.startswith("#include"))])
    Path("edited.cpp").write_text(f"{text}\nlong edited_at = {time.time_ns()};\n")
    shutil.rmtree("mazebench-failures", ignore_errors=True)
    words = [MAZEBENCH, "stress", "--puzzle", str(LABYRINTH), "--exec", "edited.cpp", "--seed", "1"]
    started = time.perf_counter()
    ran = subprocess.run(words, capture_output=True, env=os.environ | {"MAZEBENCH_CACHE": cache})
    took = time.perf_counter() - started
    assert ran.returncode == 1, ran.stderr
    return took / seconds(["g++", "-O2", "edited.cpp", "-o", "edited"])


def waiting() -> None:
    heading("Run", "Its time over one `g++ -O2`")
    [first] = in_turns(lambda: over_one_compile(tempfile.mkdtemp(dir=".")))
    over_one_compile("cache")
    second = over_one_compile("cache")
    [later] = in_turns(lambda: over_one_compile("cache"))
    for name, ratio in [("The first on a machine", first), ("The one that precompiles", second), ("After any later edit", later)]:
        row(name, figure(ratio))
    expect(first <= MOST_FIRST_RUN_OVER_COMPILE, "the first run")
    expect(later <= MOST_EDIT_OVER_COMPILE, "a run after an edit")

    use_one_core()
    commands = waits()
    peers = [
        ("A generator in C++", partial(seconds, [compiled_peer("labyrinth_gen"), "1", "1000"])),
        ("A validator in C++", partial(seconds, [compiled_peer("labyrinth_validate")], "1000.in")),
    ]
    bare = ("`mazebench --version`", partial(seconds, [MAZEBENCH, "--version"]))
    heading("Command", "Time", "Beside", "Its time")
    for (name, words, _), (peer, timed) in zip(commands, peers + [bare] * len(commands)):
        ours, theirs = in_turns(cached([MAZEBENCH, *words]), timed, rounds=3 * ROUNDS)
        row(name, f"{ours * 1e3:,.1f} ms", peer, f"{theirs * 1e3:.1f} ms")


def release(other: str) -> None:
    builds = [other, MAZEBENCH]
    heading("Measure", "The other build", "This build", "Ratio")
    for language, source, floor in LABYRINTH_PROGRAMS:
        theirs, ours = in_turns(*(partial(cases_in_a_default_run, source, build) for build in builds), rounds=3)
        row(f"Cases of {language} in a default run", f"{theirs:,}", f"{ours:,}", figure(ours / theirs))
        expect(ours / theirs >= floor, f"cases of {language} in a default run")
    use_one_core()
    for name, words, floor in waits():
        theirs, ours = in_turns(*(cached([build, *words]) for build in builds))
        row(name, f"{theirs * 1e3:,.1f} ms", f"{ours * 1e3:,.1f} ms", figure(theirs / ours))
        expect(theirs / ours >= floor, name)

    def over_scalar(puzzle: str, build: str) -> float:
        times = bench_times("--puzzle", puzzle, "--solver", "scalar,packed", build=build)
        return statistics.geometric_mean(each["scalar"] / each["packed"] for each in times.values())

    for puzzle in PUZZLES:
        theirs, ours = in_turns(*(partial(over_scalar, puzzle, build) for build in builds), rounds=3)
        row(f"`packed` over `scalar` on {puzzle}, all families", figure(theirs), figure(ours), figure(ours / theirs))
        expect(ours / theirs >= 1 - NOISE, f"{puzzle}: packed over scalar")


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--against", type=os.path.abspath)
    parser.add_argument("sections", nargs="*")
    options = parser.parse_args()
    sections = {section.__name__: section for section in [solvers, large, files, memory, default_runs, waiting, warm, cores, judge, confinement]}
    if options.against:
        sections["release"] = partial(release, options.against)
    chosen = options.sections or list(sections)
    if not set(chosen) <= set(sections):
        parser.error(f"the sections are: {', '.join(sections)}")
    if "MAZEBENCH" not in os.environ:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=ROOT, check=True)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in chosen:
            os.sched_setaffinity(0, ALL_CORES)
            sections[name]()
    for miss in misses:
        print(f"under its floor: {miss}", file=sys.stderr)
    return 1 if misses else 0


sys.exit(main())
