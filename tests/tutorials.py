"""Reads a tutorial, and runs its commands as they are printed."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.nodes import REPOSITORY


def blocks(name, language):
    page = (REPOSITORY / f"docs/tutorials/{name}.md").read_text()
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


def save_scripts(name, folder):
    for code in blocks(name, "python"):
        (folder / re.match(r"# (\S+)", code)[1]).write_text(code)


def shell(commands, folder, out, environment=os.environ):
    """`out` stands for the reader's ~/tutorial."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{environment['PATH']}"
    done = subprocess.run(
        ["bash", "-e", "-c", commands.replace("~/tutorial", str(out))],
        cwd=folder,
        env={**environment, "PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
