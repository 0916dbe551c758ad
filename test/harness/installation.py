"""The server that PG_CONFIG names, and a private copy of it with the extension installed.

A server finds its folders relative to its own program. So a copy of `postgres` among symbolic
links to everything else is a whole installation, to which files can be added freely.
"""

from __future__ import annotations

import functools
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

from . import scratch

ROOT = Path(__file__).resolve().parents[2]
STAGE_VARIABLE = "MVREWRITE_STAGE"  # hands the private installation down to child processes


@functools.cache
def pg_config(option: str) -> str:
    program = os.environ.get("PG_CONFIG", "pg_config")
    return subprocess.check_output([program, option], text=True).strip()


def bindir() -> Path:
    return Path(pg_config("--bindir"))


def major_version() -> int:
    return int(re.findall(r"\d+", pg_config("--version"))[0])


def build_dir() -> Path:
    return ROOT / "build" / f"pg{major_version()}"


def make(*arguments: str) -> None:
    """Run make, with its output kept apart from the results on standard output."""
    if subprocess.run(["make", "--no-print-directory", "-C", ROOT, *arguments], stdout=sys.stderr).returncode:
        raise SystemExit("the build failed")


def staged(stage: Path, option: str) -> Path:
    return stage / pg_config(option).lstrip("/")


def link_entries(source: Path, target: Path) -> None:
    target.mkdir(parents=True, exist_ok=True)
    for entry in source.iterdir():
        if not entry.name.startswith("mvrewrite") and not (target / entry.name).exists():
            (target / entry.name).symlink_to(entry)


def copy_server(stage: Path) -> None:
    """Copy the program. conda's ignores where it lies, but keeps room after each compiled-in
    path for its installer to write another; use that room in the same way."""
    program = (bindir() / "postgres").read_bytes()
    for option in ("--sharedir", "--pkglibdir"):
        slot = os.fsencode(pg_config(option)) + bytes(160)
        program = program.replace(slot, os.fsencode(staged(stage, option)).ljust(len(slot), b"\0"))
    copy = staged(stage, "--bindir") / "postgres"
    copy.parent.mkdir(parents=True)
    copy.write_bytes(program)
    copy.chmod(0o755)


def private_server() -> Path:
    """A folder that holds the server, without the extension, as it would after `make install DESTDIR=...`."""
    root = scratch.folder()
    copy_server(root)
    link_entries(Path(pg_config("--sharedir"), "extension"), staged(root, "--sharedir") / "extension")
    for option in ("--sharedir", "--pkglibdir"):
        link_entries(Path(pg_config(option)), staged(root, option))
    return root


def stage(plugins: bool = True) -> Path:
    """Build the extension and install it in a private server, once per run."""
    if STAGE_VARIABLE not in os.environ:
        make("all", *(["plugins", "TESTS=ON"] if plugins else []))
        root = private_server()
        for file in build_dir().glob("extension/*"):
            shutil.copyfile(file, staged(root, "--sharedir") / "extension" / file.name)
        for library in [build_dir() / "lib/mvrewrite.so", *build_dir().glob("plugins/*.so")]:
            copy = staged(root, "--pkglibdir") / library.name
            copy.unlink(missing_ok=True)  # never write through a link to the server's own file
            shutil.copyfile(library, copy)
        os.environ[STAGE_VARIABLE] = str(root)
    return Path(os.environ[STAGE_VARIABLE])


def empty_data_directory() -> Path:
    """What initdb makes, kept between runs since copying it is ten times faster."""
    server = f"{bindir()} {pg_config('--version')}"
    template = build_dir() / f"initdb-{zlib.crc32(server.encode()):x}"
    if not template.exists():
        home = scratch.folder()
        subprocess.run([bindir() / "initdb", "-D", home / "data", "-U", "postgres", "-A", "trust", "-E", "UTF8",
                        "--locale=C.UTF-8", "--no-sync"],
                       check=True, cwd=home, stdout=subprocess.DEVNULL, **scratch.AS_OWNER)
        build_dir().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=build_dir()) as partial:
            shutil.copytree(home / "data", Path(partial, "data"))
            if not template.exists():
                Path(partial, "data").rename(template)
    return template
