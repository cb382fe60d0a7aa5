from io import BytesIO

import pytest
from openpyxl import Workbook

from swarm.roles.download import Download
from swarm.roles.download.formats import as_file
from swarm.roles.reader import read
from swarm.state.failure import JobError
from swarm.state.work import ReadLimits

OCTETS = "application/octet-stream"


def file(kind, path="", data=b"4 tonnes", disposition="", **asked):
    download = Download(url=f"http://a.md{path}", content_type=kind, disposition=disposition, data=data)
    return as_file(download, **{"url": "http://a.md"} | asked)


@pytest.mark.parametrize(
    ("kind", "given", "suffix"),
    [
        ("Text/HTML; charset=utf-8", {"path": "/a.pdf"}, ".html"),
        ("text/plain", {"path": "/A.MD?as=b.pdf"}, ".md"),
        ("text/plain", {"path": "/a.php"}, ".txt"),
        ("text/plain", {"name": "q3.csv", "path": "/a.txt"}, ".csv"),
        ("application/vnd.ms-excel", {"path": "/a.csv;session=1"}, ".csv"),
        (OCTETS, {"disposition": "attachment; filename*=UTF-8''%E5%B9%B4.csv"}, ".csv"),
        (OCTETS, {"url": "http://a.md/before-the-redirect.tsv"}, ".tsv"),
        ("text/html", {"data": b"%PDF-1.7"}, ".pdf"),
        ("", {"data": b"\n<!DOCTYPE html><p>4"}, ".html"),
        ("", {}, ".txt"),
    ],
)
def test_the_format_comes_from_the_type_then_a_name_then_the_bytes(kind, given, suffix):
    assert file(kind, **given)[0] == suffix


def test_an_office_file_is_known_by_its_parts():
    Workbook().save(saved := BytesIO())
    assert file(f"{OCTETS}; charset=latin1", data=saved.getvalue()) == (".xlsx", saved.getvalue())


def test_another_type_is_refused_by_name():
    with pytest.raises(JobError, match="image/png"):
        file("image/png", "/a.png")


@pytest.mark.parametrize(
    ("text", "encoding", "charset"),
    [
        ("Выручка 4 млн", "koi8-r", "KOI8-R"),
        ("營收 4 億元", "big5", '"big5"'),
        ("Sales of €4", "cp1252", "iso-8859-1"),
        ("Sales of €4", "utf-8", "iso-8859-1"),
        ("Sales of €4", "utf-16", "iso-8859-1"),
        ("Sales of 4", "utf-16-le", "utf-16le"),
        ("Sales of 4", "ascii", "nonsense"),
        ("Sales of 4", "ascii", "zlib"),
    ],
)
def test_the_charset_of_the_header_outranks_that_of_the_page(text, encoding, charset):
    suffix, data = file(f"text/html; charset={charset}", data=f'<meta charset="gbk"><p>{text}'.encode(encoding))
    assert read(f"a{suffix}", data, ReadLimits()).text.strip() == text
