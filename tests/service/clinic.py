"""What the service's tests share: a VM running Patient.java, and the ways to reach it."""

import functools
import os
import pwd
import signal
import socket
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("TOSCA_BUILD", HERE.parents[1] / "build")).resolve()
IMAGE = BUILD / "image"
JDK = (IMAGE / "jdk").resolve()
TOSCA = IMAGE / "bin/tosca"
ENVIRONMENT = {"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8"}
PATIENCE_SECONDS = 60


def run(*command: object, status: int = 0) -> str:
    """Returns stdout and stderr together, after checking the exit status."""
    result = subprocess.run([str(word) for word in command], env=ENVIRONMENT, stdin=subprocess.DEVNULL,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8",
                            timeout=PATIENCE_SECONDS)
    assert result.returncode == status, f"status {result.returncode}: {result.stdout}"
    return result.stdout


def tool(name: str, *arguments: object, status: int = 0) -> str:
    """Runs one of the JDK's tools, on HotSpot."""
    return run(JDK / "bin" / name, *arguments, status=status)


@functools.cache
def classes() -> Path:
    folder = BUILD / "service_tests"
    sources = sorted(HERE.glob("*.java"))
    compiled = [folder / f"{source.stem}.class" for source in sources]
    if not all(new.exists() and new.stat().st_mtime > old.stat().st_mtime for old, new in zip(sources, compiled)):
        # Tests run side by side, so each class appears whole or not at all.
        with tempfile.TemporaryDirectory(dir=BUILD) as staging:
            tool("javac", "-d", staging, *sources)
            folder.mkdir(exist_ok=True)
            for file in sorted(Path(staging).iterdir()):
                file.replace(folder / file.name)
    return folder


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)


def read_all(connection: socket.socket) -> str:
    with connection, connection.makefile("rb") as reply:
        return reply.read().decode()


class Patient:
    def __init__(self, *arguments: str, flags: tuple[str, ...] = (), java: Path = TOSCA) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="tosca 测试 ")
        self.folder = Path(self._folder.name)
        with (self.folder / "output").open("wb") as output:
            self.process = subprocess.Popen([java, *flags, "-cp", classes(), "Patient", *arguments], cwd=self.folder,
                                            env=ENVIRONMENT, stdin=subprocess.PIPE, stdout=output, stderr=output)
        self.pid = self.process.pid
        self.socket = Path(f"/tmp/.java_pid{self.pid}")
        self.counters = Path(f"/tmp/hsperfdata_{pwd.getpwuid(os.geteuid()).pw_name}/{self.pid}")
        wait_until(lambda: "ready\n" in self.output() or self.process.poll() is not None)

    def output(self) -> str:
        return (self.folder / "output").read_text(errors="replace")

    def connect(self) -> socket.socket:
        if not self.socket.exists():
            (trigger := self.folder / f".attach_pid{self.pid}").touch()
            self.process.send_signal(signal.SIGQUIT)
            wait_until(self.socket.exists)
            trigger.unlink()
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(str(self.socket))
        connection.settimeout(PATIENCE_SECONDS)
        return connection

    def send(self, request: bytes) -> str:
        connection = self.connect()
        connection.sendall(request)
        return read_all(connection)

    def jcmd(self, line: str, status: int = 0) -> str:
        """Does what jcmd does, without the time that it takes to start."""
        actual, _, text = self.send(b"1\0jcmd\0%s\0\0\0" % line.encode()).partition("\n")
        assert int(actual) == status, f"status {actual}: {text}"
        return text

    def finish(self) -> int:
        assert self.process.stdin
        self.process.stdin.close()
        return self.process.wait(PATIENCE_SECONDS)

    def close(self) -> None:
        try:
            self.finish()
        finally:
            self.process.kill()
            self._folder.cleanup()


class ServiceTest(unittest.TestCase):
    def start(self, *arguments: str, flags: tuple[str, ...] = (), java: Path = TOSCA) -> Patient:
        patient = Patient(*arguments, flags=flags, java=java)
        self.addCleanup(patient.close)
        return patient
