"""Confines a command to a network of its own that has only loopback. Needs no root."""

import fcntl
import os
import shutil
import socket
import struct
import subprocess
import sys
from pathlib import Path

UNSHARE = ["unshare", "--user", "--map-root-user", "--net"]
SIOCSIFFLAGS = 0x8914
IFF_UP = 1


def confined(command: list[str | Path]) -> list[str | Path]:
    """Where the system gives users no namespaces, the command is left as it is."""
    if not shutil.which("unshare") or subprocess.run([*UNSHARE, "true"]).returncode:
        print("no network namespace is to be had; using this machine's network", file=sys.stderr)
        return command
    return [*UNSHARE, sys.executable, "-I", __file__, *command]


if __name__ == "__main__":
    # A new namespace's loopback is down, and `ip` may not be installed.
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    os.execv(sys.argv[1], sys.argv[1:])
