"""Searching a store for a secret, which compression must not hide."""

import base64
import re
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import zstandard

PACKED_EVENTS = re.compile(rb'"(KLUv/[A-Za-z0-9+/]+=*)"')


def unpacked(path):
    """A file's bytes, and then all that is compressed in it."""
    parts = [path.read_bytes()]
    rows = parts[:1]
    if path.name == "swarm.db":
        with tempfile.TemporaryDirectory() as folder:
            for file in path.parent.glob("swarm.db*"):
                shutil.copy(file, folder)
            with closing(sqlite3.connect(Path(folder, path.name))) as database:
                blobs = database.execute("SELECT data FROM blobs WHERE size IS NOT NULL")
                parts += [zstandard.decompress(data) for (data,) in blobs]
                rows = [data for (data,) in database.execute("SELECT data FROM logs")]
    elif path.suffix != ".blk":
        rows = []
    parts += [zstandard.decompress(base64.b64decode(text)) for row in rows for text in PACKED_EVENTS.findall(row)]
    return b"".join(parts)
