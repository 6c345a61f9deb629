"""Draws docs/terminal.svg from the output of real commands. Run it in a clone."""

import io
import os
import pty
import re
import shlex
import shutil
import tempfile
from pathlib import Path

from rich.console import Console
from rich.text import Text

COMMANDS = [
    "tokmig check legacy --ignore decoder-missing",
    "tokmig migrate legacy --out upgraded",
    "tokmig verify legacy upgraded",
    "tokmig show upgraded",
]


def on_a_terminal(command):
    child, terminal = pty.fork()
    if child == 0:
        os.execvp("tokmig", shlex.split(command))
    output = b""
    try:
        while chunk := os.read(terminal, 4096):
            output += chunk
    except OSError:  # how Linux says that the command has ended
        pass
    return output.decode().replace("\r\n", "\n").rstrip()


picture = Path("docs/terminal.svg").resolve()
console = Console(record=True, width=100, file=io.StringIO(), force_terminal=True)
with tempfile.TemporaryDirectory() as scratch:
    shutil.copytree("examples/legacy", f"{scratch}/legacy")
    os.chdir(scratch)
    for command in COMMANDS:
        console.print(Text(f"$ {command}", style="bold"))
        console.print(Text.from_ansi(on_a_terminal(command)))
picture.write_text(re.sub(r"@font-face \{.*?\}|<!--.*?-->", "", console.export_svg(title="tokmig"), flags=re.DOTALL))
