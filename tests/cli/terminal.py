"""Runs tokmig on a pseudo-terminal."""

import os
import pty
import subprocess
import sys


def on_a_terminal(*arguments, **settings):
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        [sys.executable, "-m", "migrator", *map(str, arguments)],
        stdout=theirs,
        stderr=theirs,
        env=os.environ | settings,
    )
    os.close(theirs)
    output = b""
    try:
        while chunk := os.read(ours, 65536):
            output += chunk
    except OSError:  # how Linux says that the other end has closed
        pass
    process.wait()
    os.close(ours)
    return output.decode()
