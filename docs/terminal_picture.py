"""Draws the README's pictures from the output of real commands. Run it in a clone; it downloads two models."""

import io
import os
import pty
import re
import shlex
import tempfile
from pathlib import Path

from huggingface_hub import snapshot_download
from rich.console import Console
from rich.text import Text

PRESET = """base: hf://HuggingFaceTB/SmolLM2-135M-Instruct
chat_template: chatml
tokens:
  - {token: ["<tool_call>", "</tool_call>"], special: false}
  - <|reserved_<0..13>|>
"""
PICTURES = {
    "portable": [
        "tokmig check t5-small --select loaders-disagree",
        "tokmig migrate t5-small --portable",
        "tokmig check t5-small --select loaders-disagree",
    ],
    "release": ["cat v1.yaml", "tokmig generate v1.yaml --weights --out v1"],
}


def on_a_terminal(command):
    child, terminal = pty.fork()
    if child == 0:
        os.execvpe(command.split()[0], shlex.split(command), os.environ | {"COLUMNS": "94"})
    output = b""
    try:
        while chunk := os.read(terminal, 4096):
            output += chunk
    except OSError:  # how Linux says that the command has ended
        pass
    return output.decode().replace("\r\n", "\n").rstrip()


docs = Path("docs").resolve()
with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    os.environ["XDG_STATE_HOME"] = f"{scratch}/state"
    snapshot_download("google-t5/t5-small", allow_patterns=["*.json", "spiece.model"], local_dir="t5-small")
    Path("v1.yaml").write_text(PRESET)
    for name, commands in PICTURES.items():
        console = Console(record=True, width=100, file=io.StringIO(), force_terminal=True)
        for command in commands:
            console.print(Text(f"$ {command}", style="bold"))
            console.print(Text.from_ansi(on_a_terminal(command)))
        print(console.export_text(clear=False))
        picture = re.sub(r"@font-face \{.*?\}|<!--.*?-->", "", console.export_svg(title="tokmig"), flags=re.DOTALL)
        (docs / f"{name}.svg").write_text(picture)
