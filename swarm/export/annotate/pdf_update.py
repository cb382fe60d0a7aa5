"""Saves a PDF as an incremental update, which pikepdf cannot write: the original's bytes, and then what changed."""

import re
import struct
from collections.abc import Iterator, Sequence

import pikepdf

_LAST_XREF = re.compile(rb"startxref\s+(\d+)")


def appended(pdf: pikepdf.Pdf, original: bytes, changed: Sequence[pikepdf.Object]) -> bytes:
    """With every new object that those which changed lead to."""
    previous = int(_LAST_XREF.findall(original[original.rindex(b"startxref") :])[0])
    base, old = original.index(b"%PDF-"), set(pdf.get_xref_table())
    data, offsets = bytearray(original + b"\n"), dict[tuple[int, int], int]()
    waiting = list(changed)
    while waiting:
        if (item := waiting.pop()).objgen not in offsets:
            offsets[item.objgen] = len(data) - base
            data += b"%d %d obj\n%b\nendobj\n" % (*item.objgen, _body(item))
            waiting += (linked for linked in _linked(item) if linked.objgen not in old)
    size = max(int(pdf.trailer.Size), max(offsets)[0] + 1)
    trailer = pikepdf.Dictionary({key: pdf.trailer[key] for key in ("/Root", "/Info", "/ID") if key in pdf.trailer})
    trailer.Size, trailer.Prev, start = size, previous, len(data) - base
    if original[base + previous :].lstrip().startswith(b"xref"):
        rows = (b"%d 1\n%010d %05d n \n" % (number, at, version) for (number, version), at in sorted(offsets.items()))
        data += b"xref\n%btrailer\n%b\n" % (b"".join(rows), trailer.unparse())
    else:  # A table cannot follow a stream.
        listed = sorted((offsets | {(size, 0): start}).items())
        table = b"".join(struct.pack(">BIH", 1, at, version) for (_, version), at in listed)
        trailer.Type, trailer.W, trailer.Size, trailer.Length = pikepdf.Name.XRef, [1, 4, 2], size + 1, len(table)
        trailer.Index = [value for (number, _), _ in listed for value in (number, 1)]
        data += b"%d 0 obj\n%b\nstream\n%b\nendstream\nendobj\n" % (size, trailer.unparse(), table)
    return bytes(data + b"startxref\n%d\n%%%%EOF\n" % start)


def _body(item: pikepdf.Object) -> bytes:
    if not isinstance(item, pikepdf.Stream):
        return item.unparse(resolved=True)
    content = item.read_raw_bytes()
    head = pikepdf.Dictionary({**dict(item.stream_dict.items()), "/Length": len(content)})
    return b"%b\nstream\n%b\nendstream" % (head.unparse(), content)


def _linked(item: pikepdf.Object) -> Iterator[pikepdf.Object]:
    for child in item if isinstance(item, pikepdf.Array) else (value for _, value in item.items()):
        if isinstance(child, pikepdf.Array | pikepdf.Dictionary | pikepdf.Stream):
            yield from [child] if child.is_indirect else _linked(child)
