"""Small PDFs drawn at exact positions, and a short spelling of what the parser makes of them."""

import io
from collections.abc import Callable

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

from swarm.roles.reader.blocks import Parsed, Table
from swarm.roles.reader.pdf import parse
from swarm.state.work import ReadLimits

WIDTH, HEIGHT, LEFT = 612, 792, 72
PLAIN, BOLD, CHINESE = "Helvetica", "Helvetica-Bold", "STSong-Light"
pdfmetrics.registerFont(UnicodeCIDFont(CHINESE))


class Sheet:
    """Writes from the top down. `y` is the distance of the next baseline from the top of the page."""

    def __init__(self, font: str = PLAIN, **options: object) -> None:
        self._file = io.BytesIO()
        self.canvas = Canvas(self._file, pagesize=(WIDTH, HEIGHT), **options)
        self.font = font
        self.y = 130.0

    def put(self, x: float, text: str, *, align: str = "left", size: float = 10, font: str | None = None) -> float:
        """Returns where the text ends."""
        font = font or self.font
        width = pdfmetrics.stringWidth(text, font, size)
        x -= {"left": 0, "centre": width / 2, "right": width}[align]
        self.canvas.setFont(font, size)
        self.canvas.drawString(x, HEIGHT - self.y, text)
        return x + width

    def lines(self, *lines: str, x: float = LEFT, size: float = 10, font: str | None = None) -> None:
        """One paragraph, with space after it."""
        for line in lines:
            self.put(x, line, size=size, font=font)
            self.y += 1.2 * size
        self.y += 10

    def row(self, label: str, *cells: str, indent: float = 0, rights: tuple[float, ...] = (330, 400, 470, 540)) -> None:
        self.put(LEFT + indent, label)
        for right, cell in zip(rights, cells, strict=False):
            self.put(right, cell, align="right")
        self.y += 14

    def underline(self, left: float, right: float) -> None:
        self.canvas.line(left, HEIGHT - self.y - 3, right, HEIGHT - self.y - 3)

    def at(self, y: float, draw: Callable[[], object]) -> None:
        saved, self.y = self.y, y
        draw()
        self.y = saved

    def new_page(self) -> None:
        self.canvas.showPage()
        self.y = 130

    def data(self) -> bytes:
        self.canvas.save()
        return self._file.getvalue()

    def parse(self) -> Parsed:
        return parse(self.data(), ReadLimits())


def spelt(parsed: Parsed) -> list[str | list[str]]:
    """Prose as its text, and a table as rows such as "Cash|12||7", with "<" where a cell spans on."""
    return [_rows(block) if isinstance(block, Table) else block.text for block in parsed.blocks]


def _rows(table: Table) -> list[str]:
    rows = []
    for row in table.rows:
        places: list[str] = []
        for cell in row.cells:
            places += [""] * (cell.column - len(places)) + [cell.text] + ["<"] * (cell.width - 1)
        rows.append("|".join(places))
    return rows


def written(
    content: str, *, page: str = "", resources: str = "", catalog: str = "", more: tuple[str, ...] = ()
) -> bytes:
    """One page in PDF's own syntax, with Helvetica as /F. The objects in `more` are numbered from 6."""
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        f"<</Type/Pages/Count 1/Kids[3 0 R]/MediaBox[0 0 {WIDTH} 900]>>",
        f"<</Type/Page/Parent 2 0 R/Contents 4 0 R/Resources<</Font<</F 5 0 R/G 6 0 R>>{resources}>>{page}>>",
        stream(content),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        *more,
    ]
    body = "".join(f"{number} 0 obj {source} endobj\n" for number, source in enumerate(objects, 1))
    return f"%PDF-1.7\n{body}trailer <</Root 1 0 R>>\n%%EOF".encode()


def stream(content: str, entries: str = "") -> str:
    return f"<<{entries}/Length {len(content)}>>stream\n{content}\nendstream"


def shown(text: str, x: float = LEFT, y: float = 700, state: str = "") -> str:
    return f"q {state} BT/F 10 Tf {x} {y} Td({text})Tj ET Q "


def read_back(data: bytes) -> list[str | list[str]]:
    return spelt(parse(data, ReadLimits()))
