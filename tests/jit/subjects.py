"""What the compiler's tests share: the command that runs a Java program of this folder."""

import os
from pathlib import Path

BUILD = Path(os.environ.get("TOSCA_BUILD", Path(__file__).resolve().parents[2] / "build")).resolve()


def command(*arguments: str) -> list[str]:
    return [str(BUILD / "image/bin/tosca"), "-Xbatch", "-XX:CompileCommand=quiet", "-cp",
            str(BUILD / "java_tests/classes"), *arguments]
