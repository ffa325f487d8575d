"""What the launcher's tests share: a scratch folder with Probe.class in it, and a way to run the image's commands."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ.get("TOSCA_BUILD", Path(__file__).resolve().parents[2] / "build")).resolve()
IMAGE = BUILD / "image"
JDK = (IMAGE / "jdk").resolve()
TOSCA = IMAGE / "bin/tosca"
PROBE = BUILD / "java_tests/classes/Probe.class"
LIBRARY = BUILD / "java_tests/libintruder.so"
INTRUDER = (f"-Dlibrary={LIBRARY}", "-cp", str(PROBE.parent), "Intruder")
ENVIRONMENT = {"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8"}


class LauncherTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="tosca 测试 ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        shutil.copy(PROBE, self.folder)

    def write(self, name: str, content: str | bytes) -> Path:
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def launch(self, *arguments: str | Path, status: int = 0, command: Path = TOSCA,
               variables: dict[str, str] | None = None) -> str:
        """Returns stdout and stderr together, after checking the exit status."""
        result = subprocess.run([command, *arguments], cwd=self.folder, env=ENVIRONMENT | (variables or {}),
                                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                encoding="utf-8", errors="replace", timeout=120)
        self.assertEqual(result.returncode, status, result.stdout)
        return result.stdout
