"""Adds comments to a Word document. Its text, its tracked changes and its earlier comments stay as they are."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from copy import deepcopy
from itertools import count, pairwise
from typing import Any

from lxml import etree

from swarm.export.annotate.messages import AUTHOR, Comment, Copy, CopyRequest
from swarm.export.annotate.package import EditedPackage, as_xml_text, edited
from swarm.export.annotate.word_places import Places, Point
from swarm.roles.reader.office.word_styles import W
from swarm.state.phrases import count as counted

_MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.comments+xml"
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_MARKS = [f"{W}comment{kind}" for kind in ("RangeStart", "RangeEnd", "Reference")]
_ABOUT_COMMENTS = ("commentsExtended", "commentsIds")
_STORIES = ("footnotes", "endnotes", "header", "footer")
# Word calls a file corrupt if one of these content controls holds a comment.
_PLAIN_CONTROLS = {f"{W}{kind}" for kind in ("text", "date", "comboBox", "dropDownList")}


def annotate(data: bytes, order: CopyRequest) -> Copy:
    with edited(data, "Word document (.docx)") as file:
        if not order.comments and not file.has_comments_by(AUTHOR, file.package.main):
            return Copy(data=data, comments=0)
        (body,) = file.xml(file.package.main).iterfind(f"{W}body")
        listed = _comments_part(file)
        earlier = set(map(_words, listed))
        places = Places(file.package, body, order.text)
        found = [(c, places.of(c.start, c.end)) for c in order.comments if as_xml_text(c.text) not in earlier]
        points = [point for _, ends in found for point in ends or ()]
        for point in points:
            file.put(point.part, point.element.getroottree().getroot())
        ids = _free_ids([listed, body, *(file.xml(part) for part in {point.part for point in points})])
        runs = _Runs(points, ids)
        for comment, ends in found:
            listed.append(_comment(comment, name := str(next(ids)), order.at))
            first = runs.starting(ends[0]) if ends else _first_run(body)
            _enclose(first, runs.ending(ends[1]) if ends else first, name, ids)
        _withdraw(file, listed, order)
        missed = sum(ends is None for _, ends in found)
        unplaced = f"The number of {counted(missed, 'comment')} was not found, so look for it at the top." * bool(
            missed
        )
        message = " ".join(filter(None, (unplaced, file.signature_notice))) or None
        return Copy(data=file.saved(), comments=len(order.comments), message=message)


def _comments_part(file: EditedPackage) -> Any:
    main = file.package.main
    for part in file.package.linked(main, "comments"):
        return file.xml(part)
    root = etree.Element(f"{W}comments", nsmap={"w": W[1:-1]})
    file.add("word/comments{}.xml", root, _MEDIA_TYPE, main, "comments")
    return root


def _words(comment: Any) -> str:
    return "\n".join("".join(line.itertext()) for line in comment)


def _withdraw(file: EditedPackage, listed: Any, order: CopyRequest) -> None:
    """An earlier copy's comments go, unless they hold or have replies."""
    current, main = {as_xml_text(comment.text) for comment in order.comments}, file.package.main
    if not (stale := [c for c in listed if c.get(f"{W}author") == AUTHOR and _words(c) not in current]):
        return
    about = [entry for kind in _ABOUT_COMMENTS for part in file.package.linked(main, kind) for entry in file.xml(part)]
    answered = {name for entry in about for name in entry.xpath("@*[local-name()='paraIdParent']")}
    names, paragraphs = set[str](), set[str]()
    for comment in stale:
        if answered.isdisjoint(own := comment.xpath("*/@*[local-name()='paraId']")):
            names.add(comment.get(f"{W}id"))
            paragraphs.update(own)
            listed.remove(comment)
        elif not _words(comment).startswith(order.outdated):
            comment.insert(0, paragraph := etree.Element(f"{W}p"))
            etree.SubElement(paragraph, f"{W}r").append(_text(order.outdated))
    stories = [main, *(part for kind in _STORIES for part in file.package.linked(main, kind))]
    gone = [mark for part in stories for mark in file.xml(part).iter(*_MARKS) if mark.get(f"{W}id") in names]
    gone += [entry for entry in about if paragraphs.intersection(entry.xpath("@*[local-name()='paraId']"))]
    for element in gone:
        element.getparent().remove(element)


def _free_ids(roots: Iterable[Any]) -> Iterator[int]:
    """Comments, bookmarks and tracked changes count in one series."""
    used = (name for root in roots for name in root.xpath(".//@w:id", namespaces={"w": W[1:-1]}))
    return count(max((int(name) for name in used if name.isdecimal() and len(name) < 10), default=0) + 1)


def _comment(comment: Comment, name: str, at: str) -> Any:
    element = etree.Element(f"{W}comment", {f"{W}id": name, f"{W}author": AUTHOR, f"{W}date": at, f"{W}initials": "FS"})
    for index, line in enumerate(comment.text.split("\n")):
        paragraph = etree.SubElement(element, f"{W}p")
        if index == 0:
            etree.SubElement(etree.SubElement(paragraph, f"{W}r"), f"{W}annotationRef")
        etree.SubElement(paragraph, f"{W}r").append(_text(as_xml_text(line)))
    return element


def _text(text: str) -> Any:
    element = etree.Element(f"{W}t", {_SPACE: "preserve"})
    element.text = text
    return element


class _Runs:
    """Cuts runs so that each number starts and ends with one. What can hold no comment is taken whole."""

    def __init__(self, points: Iterable[Point], ids: Iterator[int]) -> None:
        self._ids = ids
        self._starting: dict[tuple[Any, int], Any] = {}
        self._ending: dict[tuple[Any, int], Any] = {}
        cuts: defaultdict[Any, set[int]] = defaultdict(set)
        for point in points:
            if point.element.tag == f"{W}t" and _whole(point.element) is point.element.getparent():
                cuts[point.element].add(min(point.offset, len(point.element.text)))
        for text, offsets in cuts.items():
            self._cut(text, offsets)

    def starting(self, point: Point) -> Any:
        found = self._starting.get((point.element, point.offset))
        return _whole(point.element) if found is None else found

    def ending(self, point: Point) -> Any:
        found = self._ending.get((point.element, point.offset))
        return _whole(point.element) if found is None else found

    def _cut(self, text: Any, offsets: Set[int]) -> None:
        whole, run = text.text, text.getparent()
        if any(sibling.tag != f"{W}rPr" for sibling in text.itersiblings(preceding=True)):
            run = self._after(run, [text, *text.itersiblings()])
        if rest := list(text.itersiblings()):
            self._after(run, rest)
        text.set(_SPACE, "preserve")
        for start, end in pairwise(sorted({0, *offsets, len(whole)})):
            if start:
                run = self._after(run, [_text(whole[start:end])])
            else:
                text.text = whole[:end]
            self._starting[text, start] = self._ending[text, end] = run

    def _after(self, run: Any, content: list[Any]) -> Any:
        new = etree.Element(run.tag, run.attrib)
        new.extend([*map(deepcopy, run.findall(f"{W}rPr")), *content])
        for change in new.iterfind(f"{W}rPr/*[@{W}id]"):
            change.set(f"{W}id", str(next(self._ids)))
        run.addnext(new)
        return new


def _whole(element: Any) -> Any:
    """Its run. For a text box or a chart that is the run of the drawing, and for a plain control the control."""
    found = element
    for outer in element.iterancestors(f"{W}r", f"{W}sdt"):
        if outer.tag == f"{W}r" or any(kind.tag in _PLAIN_CONTROLS for kind in outer.iterfind(f"{W}sdtPr/*")):
            found = outer
    return found


def _first_run(body: Any) -> Any:
    return next(map(_whole, body.iter(f"{W}t")), body[0])


def _outside_changes(run: Any, ids: Iterator[int], *, is_first: bool) -> Any:
    """A tracked insertion is cut at the run, since rejecting it would take a comment's marks along."""
    while (change := run.getparent()).tag in (f"{W}ins", f"{W}moveTo"):
        rest = [*[run] * is_first, *run.itersiblings()]
        if 0 < len(rest) < len(change):
            change.addnext(later := etree.Element(change.tag, {**change.attrib, f"{W}id": str(next(ids))}))
            later.extend(rest)
        run = run.getparent()
    return run


def _enclose(first: Any, last: Any, name: str, ids: Iterator[int]) -> None:
    first, last = _outside_changes(first, ids, is_first=True), _outside_changes(last, ids, is_first=False)
    named, reference = {f"{W}id": name}, etree.Element(f"{W}r")
    etree.SubElement(reference, f"{W}commentReference", named)
    first.addprevious(etree.Element(f"{W}commentRangeStart", named))
    last.addnext(end := etree.Element(f"{W}commentRangeEnd", named))
    if next(last.iterancestors(f"{W}p"), None) is not None:
        end.addnext(reference)
        return
    # It stands outside any paragraph, and a reference cannot.
    near = (*last.xpath("following::*[local-name()='p']"), *reversed(last.xpath("preceding::*[local-name()='p']")))
    next(paragraph for paragraph in near if _whole(paragraph) is paragraph).append(reference)
