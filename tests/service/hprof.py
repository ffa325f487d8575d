"""A strict reader of HPROF heap dumps."""

import struct
from collections import defaultdict

OBJECT = 2
FORMATS = {OBJECT: "Q", 4: "?", 5: "H", 6: "f", 7: "d", 8: "b", 9: "h", 10: "i", 11: "q"}
# What follows the object, for each kind of root.
ROOTS = {0xFF: "", 0x01: "Q", 0x02: "II", 0x03: "II", 0x04: "I", 0x05: "", 0x07: "", 0x08: "II"}
JAVA_FRAME_ROOT, THREAD_ROOT = 0x03, 0x08


class Dump:
    def __init__(self, data: bytes) -> None:
        assert data.startswith(b"JAVA PROFILE 1.0.2\0\0\0\0\x08")
        self._data, self._position = data, 31
        self._texts: dict[int, str] = {}
        self._frames: dict[int, str] = {}
        self._fields: dict[int, list[tuple[str, int]]] = {0: []}
        self._supers: dict[int, int] = {}
        self.class_names: dict[int, str] = {}
        self.traces: dict[int, list[str]] = {}  # by thread
        self.roots: list[tuple[int, ...]] = []  # kind, object, and what follows
        self.types: dict[int, str] = {}  # of every object
        self.instances: dict[str, list[dict[str, int]]] = defaultdict(list)
        self.array_lengths: dict[int, int] = {}
        self.references: dict[int, list[int]] = defaultdict(list)
        tag = 0
        while self._position < len(data):
            tag, _, length = self._read("BII")
            end = self._position + length
            self._read_record(tag, end)
            assert self._position == end, f"record {tag:#x} has the wrong length"
        assert tag == 0x2C and self._position == len(data)

    def reachable(self) -> set[int]:
        found: set[int] = {0}
        pending = [root[1] for root in self.roots]
        while pending:
            if (address := pending.pop()) not in found:
                found.add(address)
                pending += self.references[address]
        return found - {0}

    def _read(self, layout: str) -> tuple[int, ...]:
        values = struct.unpack_from(">" + layout, self._data, self._position)
        self._position += struct.calcsize(">" + layout)
        return values

    def _read_value(self, holder: int, kind: int) -> int:
        (value,) = self._read(FORMATS[kind])
        if kind == OBJECT:
            self.references[holder].append(value)
        return value

    def _read_record(self, tag: int, end: int) -> None:
        if tag == 0x01:
            (text,) = self._read("Q")
            self._texts[text], self._position = self._data[self._position:end].decode(), end
        elif tag == 0x02:
            _, mirror, _, name = self._read("IQIQ")
            self.class_names[mirror] = self._texts[name]
        elif tag == 0x04:
            frame, method, _, file, _, line = self._read("QQQQIi")
            self._frames[frame] = f"{self._texts[method]}({self._texts[file]}:{line})"
        elif tag == 0x05:
            _, thread, count = self._read("III")
            self.traces[thread] = [self._frames[frame] for frame in self._read(f"{count}Q")]
        else:
            assert tag in (0x1C, 0x2C)
            while self._position < end:
                self._read_entry(*self._read("BQ"))

    def _read_entry(self, tag: int, address: int) -> None:
        if tag in ROOTS:
            self.roots.append((tag, address, *self._read(ROOTS[tag])))
            return
        assert address not in self.types
        if tag == 0x20:
            self._read_class(address)
        elif tag == 0x21:
            self._read_instance(address)
        elif tag == 0x22:
            _, length, mirror = self._read("IIQ")
            self.types[address] = self.class_names[mirror]
            self.references[address] += self._read(f"{length}Q")
        else:
            assert tag == 0x23
            _, length, kind = self._read("IIB")
            self.types[address], self.array_lengths[address] = "[" + FORMATS[kind], length
            self._position += length * struct.calcsize(FORMATS[kind])

    def _read_class(self, mirror: int) -> None:
        _, self._supers[mirror], *others, _, constants, statics = self._read("IQ5QIHH")
        assert constants == 0
        self.types[mirror] = "java/lang/Class"
        self.references[mirror] += others
        for _ in range(statics):
            self._read_value(mirror, self._read("QB")[1])
        fields = [self._read("QB") for _ in range(self._read("H")[0])]
        self._fields[mirror] = [(self._texts[name], kind) for name, kind in fields]

    def _read_instance(self, address: int) -> None:
        _, mirror, length = self._read("IQI")
        end = self._position + length
        self.types[address] = self.class_names[mirror]
        values: dict[str, int] = {}
        while mirror:
            values |= {name: self._read_value(address, kind) for name, kind in self._fields[mirror]}
            mirror = self._supers[mirror]
        assert self._position == end
        self.instances[self.types[address]].append(values)
