"""Runs the two experiments with tosca-lab, and rewrites their tables and charts in docs/experiments.md.

  counts  dispatches, operand traffic and code size of the workloads, on every interpreter
  times   their times, which need a quiet machine
  depths  the built-in recursions, and what threads cost
"""

import argparse
import html
import json
import re
import statistics
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from support import BENCH, BUILD, compile_java, output_of, table

DOCS = BENCH.parent / "docs"
WORKLOADS = sorted([*(BENCH / "workloads").glob("App*.java"), *(BENCH / "workloads").glob("Kernel*.java")])
RIVALS = ["stack", "stack-tuned", "register", "register-tuned"]
COLOURS = ["#a6cdee", "#1f77b4", "#f5cf82", "#d98200", "#2fb38c", "#8a939b"]
Engines = dict[str, Any]


def lab(command: str, *arguments: str) -> Any:
    with tempfile.NamedTemporaryFile() as results:
        output_of([str(BUILD / "image/bin/tosca-lab"), command, "--json", results.name, *arguments], timeout=1800)
        return json.load(results)


def compare_all(*arguments: str) -> tuple[dict[str, Engines], Any]:
    """Returns each workload's engines by name, and the host."""
    classpath = compile_java("experiments", [BENCH / "experiments/Once.java", *WORKLOADS])
    found = {}
    for source in WORKLOADS:
        print(source.stem, flush=True)
        results = lab("compare", *arguments, "--", "-cp", classpath, "Once", source.stem)
        found[source.stem] = {engine["name"]: engine for engine in results["engines"]}
    return found, results["host"]


def chart(name: str, title: str, series: Sequence[str], groups: dict[str, list[float]], style: str) -> str:
    """Draws a group of bars for each key, and returns the Markdown that shows it."""
    left, width, bar = 160, 540, 11
    largest = max(value for values in groups.values() for value in values)
    shapes = [f'<text x="8" y="20" font-size="14" font-weight="bold">{html.escape(title)}</text>']
    for index, label in enumerate(series):
        shapes.append(f'<rect x="{left + 125 * index}" y="32" width="10" height="10" fill="{COLOURS[index]}"/>'
                      f'<text x="{left + 14 + 125 * index}" y="41">{html.escape(label)}</text>')
    y = 54
    for label, values in groups.items():
        shapes.append(f'<text x="{left - 6}" y="{y + bar * len(values) // 2 + 4}" text-anchor="end">{html.escape(label)}</text>')
        for colour, value in zip(COLOURS, values):
            length = round(width * value / largest)
            shapes.append(f'<rect x="{left}" y="{y}" width="{length}" height="{bar - 1}" fill="{colour}"/>'
                          f'<text x="{left + length + 4}" y="{y + 9}" font-size="10">{value:{style}}</text>')
            y += bar
        y += 8
    (DOCS / "images" / f"{name}.svg").write_text("\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="760" height="{y}" font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>', *shapes, "</svg>\n"]))
    return f"![{title}](images/{name}.svg)\n\n"


def rewrite(section: str, content: str) -> None:
    page: Path = DOCS / "experiments.md"
    pattern = re.compile(rf"(?<=<!-- {section} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    page.write_text(pattern.sub(lambda _: content, page.read_text(), count=1))
    print(content)


def counts() -> None:
    found, _ = compare_all("--runs", "0")
    keys = ["dispatches", "operand_loads", "operand_stores", "code_bytes"]
    titles = [key.replace("_", " ") for key in keys]

    def ratio(engines: Engines, name: str, key: str) -> float:
        return float(engines[name][key] / engines["stack"][key])

    def mean(name: str, key: str) -> float:
        return statistics.geometric_mean(ratio(engines, name, key) for engines in found.values())

    def moves(engine: Any) -> float:
        """The share of dispatches that the register machine spends on copying."""
        copying = re.compile(r"[ilfda](load|store|const)(_.*)?$|[bs]ipush|dup.*|swap")
        copies = sum(row["dispatches"] for row in engine["opcodes"] if copying.match(row["opcode"]))
        return float(copies / engine["dispatches"])

    rows = [[name, f"{engines['stack']['bytecodes'] / 1e6:,.0f}",
             *(f"{ratio(engines, 'register', key) - 1:+.0%}" for key in keys),
             f"{moves(engines['stack']):.0%}", f"{moves(engines['register']):.0%}"] for name, engines in found.items()]
    rows.append(["geometric mean", "", *(f"{mean('register', key) - 1:+.1%}" for key in keys), "", ""])
    heading = ["workload", "bytecodes, millions", *titles, "moves, `stack`", "moves, `register`"]
    rewrite("register", table(heading, rows))

    interpreters = [name for name, engine in next(iter(found.values())).items() if engine["bytecodes"] is not None]
    rows = [[f"`{name}`", *(f"{mean(name, key):.2f}" for key in keys)] for name in interpreters]
    bars = {name: [ratio(engines, rival, "dispatches") for rival in RIVALS] for name, engines in found.items()}
    rewrite("ladder", table(["engine", *titles], rows)
            + chart("dispatches", "Dispatches for each bytecode", RIVALS, bars, ".2f"))


def times(runs: int) -> None:
    found, host = compare_all("--no-counts", "--runs", str(runs), "--engines", ",".join(RIVALS))
    speedups = {name: [engines["stack"]["program_seconds"] / engines[rival]["program_seconds"] for rival in RIVALS]
                for name, engines in found.items()}

    def cell(engine: Any, speedup: float) -> str:
        margin = "" if engine["speedup_margin"] is None else f" ± {engine['speedup_margin']:.2f}"
        return f"{speedup:.2f}{margin}{'*' if engine['verdict'] == 'within noise' else ''}"

    rows = [[name, f"{1000 * engines['stack']['program_seconds']:,.0f}",
             *(cell(engines[rival], speedup) for rival, speedup in zip(RIVALS[1:], speedups[name][1:]))]
            for name, engines in found.items()]
    means = [statistics.geometric_mean(column) for column in zip(*speedups.values())]
    rows.append(["geometric mean", "", *(f"{mean:.2f}" for mean in means[1:])])
    rewrite("times", table(["workload", "`stack`, ms", *(f"`{rival}`" for rival in RIVALS[1:])], rows)
            + f"{runs} runs each on {host['processor']}, Linux {host['kernel']}; "
            + f"speculative store bypass: {host['store_bypass']}.\n\n"
            + chart("times", "Times as fast as the plain stack machine", RIVALS, speedups, ".2f"))


def depths() -> None:
    results = lab("depth")
    rows = {(row["program"], row["engine"], row["stack_bytes"] >> 10): row for row in results["rows"]}
    programs = list(dict.fromkeys(program for program, _, _ in rows))

    def span(program: str, engine: str, size: int) -> str:
        row = rows[program, engine, size]
        return " to ".join(f"{depth:,}" for depth in sorted({row["depth_min"], row["depth_max"]}))

    error = max(abs(row["predicted"] / row["depth"] - 1) for row in rows.values() if row["predicted"])
    bars = [(engine, size) for engine in ("stack-tuned", "hotspot-int") for size in (256, 1024)]
    rewrite("depths", table(
        ["recursion", "frame, bytes", "256 KB", "1 MB", "`jit`, 1 MB", "HotSpot `-Xint`, 256 KB",
         "HotSpot `-Xint`, 1 MB", "HotSpot, 1 MB"],
        [[program, str(rows[program, "stack-tuned", 256]["frame_bytes"]),
          *(span(program, *column) for column in [*bars[:2], ("jit", 1024), *bars[2:], ("hotspot", 1024)])]
         for program in programs])
        + f"On the seven interpreters, the predicted depth is at most {error:.2%} from the measured one.\n\n"
        + chart("depths", "Depth at overflow, interpreted",
                ["Tosca, 256 KB", "Tosca, 1 MB", "HotSpot, 256 KB", "HotSpot, 1 MB"],
                {program: [rows[program, *bar]["depth"] for bar in bars] for program in programs}, ","))
    rewrite("threads", table(
        ["VM", "stack, KB", "reserved, MB", "resident, MB", "threads in 512 MB of addresses"],
        [[costs["engine"], f"{costs['stack_bytes'] >> 10:,}", f"{costs['reserved_bytes'] >> 20:,}",
          f"{costs['resident_bytes'] >> 20:,}", f"{costs['threads_before_oom']:,}"] for costs in results["threads"]]))


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench experiments", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("experiment", choices=["counts", "times", "depths"])
    parser.add_argument("--runs", type=int, default=5, help="timed runs on each engine (default 5)")
    options = parser.parse_args()
    if options.experiment == "times":
        times(options.runs)
    elif options.experiment == "counts":
        counts()
    else:
        depths()


if __name__ == "__main__":
    main()
