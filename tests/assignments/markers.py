"""What each assignment must do. The first checks compare with HotSpot in every tier, and the rest count its effect."""

import re
import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from marking import (ROUNDS, STARTERS, Check, Crash, Failure, Program, as_typed, calls_without_poll, effect, execute,
                     inside_loops, nodes)
from support import BUILD, ROOT

BY_HAND = "examples/assignments/ByHand.j"
MACHINES = ["stack", "register"]


def count_nodes(program: Program, method: str, ops: str) -> Callable[[], list[str]]:
    return lambda: nodes(program.graph(method), ops)


def has_starter(name: str, file: str) -> Check:
    """For an assignment of which nothing can run without its starter. All else would fail, with the wrong advice."""
    def run() -> str:
        if not (ROOT / file).exists():
            raise Failure(f"There is no {file}. This makes it:\n" + as_typed(["git", "apply", STARTERS / f"{name}.patch"]))
        return ""

    return Check("build", "the starter code is there", run)


def assemble(folder: Path) -> str:
    shutil.rmtree(folder, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        # Jasmin takes neither a byte order mark, nor a last line without its end.
        source = Path(scratch, "ByHand.j")
        source.write_text((ROOT / BY_HAND).read_text(encoding="utf-8-sig", errors="replace") + "\n", encoding="utf-8")
        try:
            said = execute("jasmin", "-d", folder, source, with_errors=True)
        except Failure as failure:
            said = str(failure).rpartition("\n$ ")[0]
    if not (folder / "ByHand.class").exists():
        raise Failure("Jasmin made no class ByHand.\n" + said.replace(f"{scratch}/", "").strip())
    return ""


def bytecode() -> list[Check]:
    folder = BUILD / "by-hand"
    program = Program("Bytecode", overrides=folder)

    def bytecodes(method: str, limit: int, advice: str) -> Check:
        return effect(f"bytecodes that a call of {method} runs",
                      lambda: program.count(f"ByHand.{method}", "bytecodes") // ROUNDS, advice, at_most=limit)

    def calls() -> list[str]:
        return [f"  {name}: {opcode}" for name, method in program.counts().items() if name.startswith("ByHand.")
                and "(" in name for opcode in method["opcodes"] if opcode.startswith("invoke")]

    return [
        has_starter("1-bytecode", BY_HAND),
        Check("build", "Jasmin assembles ByHand.j", partial(assemble, folder)),
        *program.in_every_tier("tests/assignments/programs/ByHand.java says what each method computes. If the verifier "
                               "objects, check `.limit`: a long takes two words."),
        bytecodes("gcd", 44 * 5 + 8, "That allows 5 for each of 44 rounds. Keep both numbers on the stack: see dup_x1."),
        bytecodes("fibonacci", 90 * 6 + 8, "That allows 6 for each of 90 rounds. See dup2_x2 and iinc."),
        bytecodes("quotientOr", 4, "Test nothing: divide, and catch the exception."),
        effect("calls that ByHand makes", calls, "Each method must do its own work.", exactly=0),
    ]


def peephole() -> list[Check]:
    program = Program("Peephole")
    shifts = "Shl|Shr|Ushr"
    return [
        *program.in_every_tier("Java takes a shift's count modulo the width, both each count that you read and the one "
                               "that you make. When every bit is shifted out, >> keeps the sign. Only shifts of one "
                               "kind combine, and a long's constant has 64 bits."),
        *(effect(f"multiplications in {method}", count_nodes(program, method, "Mul"),
                 "Each of 3, 5 and 9 needs a shift and an addition, for ints and for longs.", exactly=0)
          for method in ("times", "timesLong")),
        *(effect(f"shifts in {method}", count_nodes(program, method, shifts),
                 "Each pair of shifts should become one.", exactly=3) for method in ("shifts", "shiftsLong")),
        effect("shifts in shiftsOut", count_nodes(program, "shiftsOut", shifts),
               "If every bit is shifted out, << and >>> give a constant, and >> needs one shift.", exactly=1),
    ]


def intrinsic() -> list[Check]:
    program = Program("Intrinsic")
    return [
        *program.in_every_tier("The result has the divisor's sign. A leaf cannot throw, so it declines a zero divisor. "
                               "And x86's division faults on one more pair of numbers."),
        *(effect(f"bytecodes run in Math.floorMod{descriptor} by the {machine} machine",
                 partial(program.count, f"java.lang.Math.floorMod{descriptor}", "bytecodes", f"-XX:Interpreter={machine}"),
                 "The Java method runs if it has no row, or its leaf declines. Answer for negative numbers too.", exactly=0)
          for descriptor in ("(II)I", "(JJ)J") for machine in MACHINES),
        *(effect(f"leaf calls in the compiled {method}", count_nodes(program, method, "LeafCall"),
                 "The compiler calls the function of a LEAF row, and not that of a SHORTCUT.", exactly=1)
          for method in ("ofInts", "ofLongs")),
    ]


def superinstruction() -> list[Check]:
    program = Program("Superinstruction")

    def each_call(method: str, key: str, *options: str) -> Callable[[], int]:
        return lambda: program.count(f"Superinstruction.{method}", key, *options) // ROUNDS

    return [
        *program.in_every_tier("The result's register may be that of any source, so the product needs one of its own. "
                               "A source's register must not change, and longs need 64-bit registers."),
        *(effect(f"dispatches in a call of {method} on the {machine} machine",
                 each_call(method, "dispatches", f"-XX:Interpreter={machine}"),
                 "One instruction should compute a + b * c, and one return it.", exactly=2)
          for method in ("fused", "fusedLong") for machine in MACHINES),
        effect("bytecodes counted in a call of fused", each_call("fused", "bytecodes", "-XX:Interpreter=stack"),
               "absorb() tells the counters and the tracer of the addition.", exactly=6),
        effect("dispatches in a call of fused without superinstructions",
               each_call("fused", "dispatches", "-XX:-Superinstructions", "-XX:TosRegisters=0"),
               "-XX:-Superinstructions must turn yours off too: see tuning_.foldsLoads.", exactly=6),
    ]


def dispatch() -> list[Check]:
    program = Program("Dispatch", ("-XX:Dispatch=indirect",))

    def other_endings() -> list[str]:
        listing = program.run(["-Xint", "-XX:+PrintInterpreter"], 1)
        handlers = re.findall(r"^(Arithmetic .*)\n(?:  .*\n)*  0x\S+ +(.*)\n\n", listing, re.MULTILINE)
        if not handlers:
            raise Failure("-XX:+PrintInterpreter listed no handler of arithmetic.")
        return [f"  {form}: {last}" for form, last in handlers
                if "jump" not in form and not re.fullmatch(r"jmp (qword ptr )?\[[er]ax\]", last)]

    def beyond_direct(key: str) -> Callable[[], int]:
        direct = Program("Dispatch", ("-XX:Dispatch=direct",))
        return lambda: program.count("Dispatch.collatz", key) - direct.count("Dispatch.collatz", key)

    return [
        has_starter("5-dispatch", "interp/dispatch/indirect.cpp"),
        *program.in_every_tier("A dispatch word has 32 bits, so the cells must lie at low addresses, and never move. "
                               "emitDispatch may change only rax and kPc."),
        effect("handlers of arithmetic that do not end in jmp [rax]", other_endings,
               "The word is a cell's address, and the jump itself reads the cell.", exactly=0),
        effect("machine instructions beyond direct threading's", beyond_direct("machine_instructions"),
               "Three instructions are enough: a load, an addition and the jump.", exactly=0),
    ]


def dead_stores() -> list[Check]:
    program = Program("DeadStores", ("-XX:CompileCommand=dontinline,DeadStores::look",))

    def stores(method: str, number: int, advice: str) -> Check:
        return effect(f"stores in {method}", count_nodes(program, method, "Store"), advice, exactly=number)

    return [
        *program.in_every_tier("A store is dead only if nothing can see it: no load of its alias class through any "
                               "reference, no exit and no call. The later store needs the same base, index and access."),
        stores("field", 1, "Only the last of three stores to a field is needed. Look past arithmetic and checkpoints."),
        stores("twoFields", 2, "A store to another place does not make the first one visible."),
        stores("element", 1, "An array's element has an index among the store's inputs."),
        stores("pastLoad", 1, "A load of another alias class cannot see the store."),
        stores("volatileField", 2, "Leave volatile stores alone: they order other accesses. See Node::kOrdered."),
    ]


def inline_cache() -> list[Check]:
    program = Program("InlineCache")

    def count(method: str, key: str, *options: str) -> Callable[[], int]:
        return partial(program.count, f"InlineCache.{method}", key, *options)

    def without_poll() -> list[str]:
        return [form for machine in MACHINES
                for form in calls_without_poll(program.run(["-Xint", f"-XX:Interpreter={machine}", "-XX:+PrintInterpreter"]))]

    return [
        *program.in_every_tier("The first entry may be a getter's or a setter's, with a field's offset for its target "
                               "and a handler that makes no call. The second class needs a real call, with all its "
                               "arguments and pin 0. An entry must not outlive its class."),
        *(effect(f"cache hits in {method} on the {machine} machine",
                 count(method, "inline_cache_hits", f"-XX:Interpreter={machine}"),
                 "A call that meets two classes should keep its inline cache.", exactly=ROUNDS)
          for method in ("twoVirtual", "twoInterface", "twoGetters") for machine in MACHINES),
        effect("cache hits in threeClasses", count("threeClasses", "inline_cache_hits", "-XX:Interpreter=stack"),
               "The first two classes hit once each. The third replaces neither: it sends the call to its table for good.",
               exactly=2),
        effect("cache misses at a call whose second class is unloaded and replaced",
               count("unloading", "inline_cache_misses", "-XX:Interpreter=stack"),
               "clearDeadInlineCaches must free the second entry.", exactly=0),
        effect("cache misses at a call whose two classes are unloaded in turn",
               count("unloadingInTurn", "inline_cache_misses", "-XX:Interpreter=stack"),
               "clearDeadInlineCaches must free the second entry even if an earlier collection has freed the first.",
               exactly=0),
        effect("handlers that call a second class with no poll", without_poll,
               "emitCall leaves the poll out of a shortcut's handler, so the second class's call needs its own. "
               "Without it, a recursion could keep a collection waiting.", exactly=0),
        effect("cache hits under -XX:-UseInlineCaches", count("twoInterface", "inline_cache_hits", "-XX:-UseInlineCaches"),
               "That flag must still turn the cache off.", exactly=0),
    ]


def loop() -> list[Check]:
    program = Program("Loops")

    def multiplications(method: str, *options: str) -> Callable[[], list[str]]:
        return lambda: nodes(inside_loops(program.graph(method, *options)), "Mul")

    plain = "-XX:LoopUnrollLimit=0"
    advice = ("The new phi starts at the counter's first value times the factor. The factor and the step must be "
              "invariant, each back edge has a step of its own, and floats round.")
    return [
        *program.in_every_tier(advice),
        Check("correctness", "loops that are not unrolled",
              partial(program.compare, ["-Xbatch", "-XX:CompileThreshold=20", "-XX:+VerifyGraph", plain]), advice),
        *(effect(f"multiplications inside the loop of {method}", multiplications(method, plain), hint, exactly=0)
          for method, hint in (("up", "The product of the counter and a parameter should be a phi."),
                               ("down", "A counter may be a long, fall, and be the second factor."),
                               ("byConstant", "A step may be any invariant, and a factor a constant."),
                               ("ahead", "This one multiplies the counter plus a constant."))),
    ]


def collector() -> list[Check]:
    program = Program("Collector", ("-XX:Collector=markcompact", "-Xmx32m"))
    advice = ("Every root and every field must follow its object, the referents of weak references too. The status "
              "word holds an object's hash and lock. gc/client.h gives the order of the calls.")

    def fragment() -> str:
        try:
            program.run([], "fragment")
        except Crash as crash:
            if "OutOfMemoryError" in str(crash):  # which is what this run measures
                raise Failure(str(crash)) from None
            raise
        return "it fits"

    return [
        has_starter("9-collector", "gc/textbook/mark_compact.cpp"),
        *program.in_every_tier(advice),
        Check("correctness", "a heap that is verified at each collection",
              partial(program.compare, ["-XX:+VerifyHeap", "-Xshare:off"]), advice),
        Check("correctness", "a heap of 16-byte alignment", partial(program.compare, ["-Xmx31g"]),
              "Above 30 GB a Reference is not a Word. Convert with encode() and decode()."),
        effect("survivors that do not lie just after the one born before", lambda: int(program.run([], "gaps")),
               "Sliding keeps the order of objects, and leaves no gap.", exactly=0),
        Check("effect", "a 14 MB array after 24 MB of small objects, half of them dead", fragment,
              "All of the heap must be usable, and its free part must be in one piece."),
        effect("young collections", lambda: re.findall(r".*Pause Young.*", program.run(["-Xlog:gc"], 100000)),
               "This collector has one space, and only full collections.", exactly=0),
    ]


# In the order of their numbers. A name is that of the brief, the starter patch and the solution too.
MARKERS: dict[str, Callable[[], list[Check]]] = {
    "1-bytecode": bytecode,
    "2-peephole": peephole,
    "3-intrinsic": intrinsic,
    "4-superinstruction": superinstruction,
    "5-dispatch": dispatch,
    "6-dead-stores": dead_stores,
    "7-inline-cache": inline_cache,
    "8-loop": loop,
    "9-collector": collector,
}
