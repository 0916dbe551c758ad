"""Temporary folders that the server can read and that go away however the run ends."""

from __future__ import annotations

import atexit
import os
import pwd
import shutil
import signal
import sys
import tempfile
from pathlib import Path
from typing import Any

# PostgreSQL refuses to run as root.
OWNER = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
AS_OWNER: dict[str, Any] = {"user": OWNER.pw_uid, "group": OWNER.pw_gid, "extra_groups": []} if OWNER else {}
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def folder() -> Path:
    """A new folder that belongs to the user who runs the servers."""
    path = Path(tempfile.mkdtemp(prefix="mvrewrite-"))
    atexit.register(shutil.rmtree, path, ignore_errors=True)
    if OWNER:
        os.chown(path, OWNER.pw_uid, OWNER.pw_gid)
    return path


def leave(number: int, _frame: object) -> None:
    """Unwind, so that clean-up runs, and let no second signal interrupt that."""
    for stop in STOP_SIGNALS:
        signal.signal(stop, signal.SIG_IGN)
    sys.exit(128 + number)


os.umask(0o022)
for stop_signal in STOP_SIGNALS:
    signal.signal(stop_signal, leave)
