"""A scratch folder with the subjects compiled in it, and a way to run the lab there."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
IMAGE = Path(os.environ.get("TOSCA_BUILD", ROOT / "build")).resolve() / "image"

# Text that would end the page's data and run a script, were it not escaped.
MARKUP = "</script><img src=x onerror=document.title='broken'><!--"
CHINESE = f"""// 计算总和
public class 账本 {{
    public static void main(String[] 参数) {{
        String 备注 = "{MARKUP}";
        int 总和 = 备注.length();
        System.out.println(总和); // 输出
    }}
}}
"""


class Workshop(unittest.TestCase):
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="tosca 课程 ")))
        sources = [ROOT / "tests/course/Subjects.java", ROOT / "examples/Increment.java", ROOT / "examples/Shapes.java"]
        cls.run_command(IMAGE / "jdk/bin/javac", "-g", *(Path(shutil.copy(each, cls.folder)).name for each in sources))

    @classmethod
    def run_command(cls, *command: str | Path, status: int = 0) -> str:
        result = subprocess.run(command, cwd=cls.folder, env={"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8"},
                                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                encoding="utf-8", timeout=200)
        assert result.returncode == status, f"status {result.returncode}:\n{result.stdout}"
        return result.stdout

    def lab(self, *arguments: str, status: int = 0) -> str:
        return self.run_command(IMAGE / "bin/tosca-lab", *arguments, status=status)

    def trace(self, *arguments: str) -> Any:
        self.lab("trace", "--json", "steps.json", *arguments)
        return json.loads((self.folder / "steps.json").read_text())
