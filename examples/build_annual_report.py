"""Build annual-report.pdf, byte for byte the same each time: python examples/build_annual_report.py

The company and every figure are invented. README.md in this folder lists the deliberate mistakes.
"""

from pathlib import Path

from reportlab.lib import colors
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Spacer, Table

COMPANY = "Quillmere Lantern Works"
INK = colors.HexColor("#1f3a5f")
MARGIN = 64
WIDTH = A4[0] - 2 * MARGIN - 12
STYLES = {
    "# ": ParagraphStyle("title", fontName="Helvetica-Bold", fontSize=22, leading=28, spaceAfter=10, textColor=INK),
    "## ": ParagraphStyle(
        "heading", fontName="Helvetica-Bold", fontSize=14, leading=18, spaceBefore=16, spaceAfter=8, textColor=INK
    ),
    "(": ParagraphStyle("caption", fontName="Helvetica-Oblique", fontSize=9, leading=12, spaceAfter=6),
    "": ParagraphStyle("text", fontName="Helvetica", fontSize=10.5, leading=15, spaceAfter=9),
}

# Blank lines part the blocks. In a table, "*" marks a total and each two spaces an indent.
REPORT = """
# Quillmere Lantern Works: Annual Report 2025

Quillmere Lantern Works is a fictional maker of harbor lights, street lanterns and the controls that run them.
The company and every figure in this report are invented.

## Letter to shareholders

This was the year in which our new glassworks reached full output. Revenue was $486.3 million in 2025, up 12.5%
from $432.1 million in 2024. Ports replaced their older beacons sooner than we had planned for, and more towns
chose to have us maintain the lanterns that we sold them.

Profit grew faster than sales, because we now cast our own lenses. Operating income was $68.4 million in 2025.
Net income was $52.4 million in 2025. We used the cash to finish the glassworks, to repay debt and to raise the
dividend.

None of this would have happened without the people who grind, wire, ship and repair our lights, often in bad
weather. The board thanks them, and thanks you for your patience while we built.

## Financial highlights

(in millions of US dollars, except per share amounts)

| 2025 | 2024 | Change
Revenue | $486.3 | $432.1 | 12.5%
Gross profit | 194.7 | 168.2 | 15.8%
Operating income | 68.4 | 54.6 | 25.3%
Net income | 49.2 | 38.1 | 29.1%
Earnings per share | $2.46 | $1.91 | 28.8%

---

## Review of the business

We sell three families of products, and service contracts for all of them. Harbor lights remain the largest.
Controls grew fastest, as customers added dimming and fault reporting to lanterns that they already owned.

## Revenue by product

(in millions of US dollars)

| 2025 | 2024
Harbor lights | $201.4 | $182.6
  of which solar beacons | 58.9 | 44.0
Street lanterns | 148.2 | 139.5
Controls | 62.5 | 45.8
Service contracts | 74.2 | 64.2
*Total revenue | $486.3 | $432.1

## Revenue by region

Demand was firm in every region. The northern ports ordered early to finish their work before the winter, and
our first distributor in the islands opened in the spring.

(in millions of US dollars)

| 2025 | 2024
North Coast | $188.6 | $171.3
South Coast | 142.9 | 129.4
Inland | 97.3 | 88.0
Islands | 57.4 | 43.4
*Total revenue | $486.3 | $432.1

Amounts are rounded, so they may not add up exactly to the totals shown.

---

## Statement of income

(in millions of US dollars, except per share amounts)

| 2025 | 2024
Revenue | $486.3 | $432.1
Cost of sales | 291.6 | 263.9
*Gross profit | 194.7 | 168.2
Operating expenses:
  Research and development | 31.8 | 28.4
  Selling and marketing | 56.1 | 50.7
  General and administrative | 38.4 | 34.5
*Total operating expenses | 126.3 | 113.6
*Operating income | 68.4 | 54.6
Interest expense | 4.5 | 5.1
*Income before income taxes | 63.9 | 49.5
Income tax expense | 14.7 | 11.4
*Net income | $49.2 | $38.1
Earnings per share | $2.46 | $1.91

## Comments on the results

Gross profit was $194.7 million in 2025, compared with $168.2 million in 2024. Lenses from our own glassworks
cost less than those that we used to buy, which more than made up for dearer brass and copper.

Most of our research went into a beacon that can last a northern winter on stored sunlight. Interest expense
fell to $4.5 million in 2025 from $5.1 million in 2024, as we repaid part of the loan that built the glassworks.

---

## Balance sheet

(in millions of US dollars)

| December 31, 2025 | December 31, 2024
Current assets:
  Cash and cash equivalents | $61.7 | $48.3
  Accounts receivable | 72.4 | 66.9
  Inventories | 85.6 | 54.2
  Prepaid expenses | 9.1 | 8.4
*Total current assets | 201.8 | 177.8
Property and equipment | 214.5 | 198.7
Goodwill | 36.0 | 36.0
*Total assets | $452.3 | $412.5
Current liabilities:
  Accounts payable | $44.8 | $41.2
  Accrued wages | 18.3 | 16.6
  Customer deposits | 21.5 | 14.2
*Total current liabilities | 84.6 | 72.0
Long-term debt | 78.0 | 88.0
*Total liabilities | 162.6 | 160.0
Shareholders’ equity | 289.7 | 252.5
*Total liabilities and shareholders’ equity | $452.3 | $412.5

Customers pay a deposit when they order a harbor light, and the balance when it is lit. The loan is secured on
the glassworks and may be repaid early without a charge.

---

## Statement of cash flows

(in millions of US dollars)

| 2025 | 2024
Operating activities:
  Net income | $49.2 | $38.1
  Depreciation | 22.6 | 20.3
  Changes in working capital | 2.0 | (4.7)
*Net cash provided by operating activities | 73.8 | 53.7
Investing activities:
  Purchases of property and equipment | (38.4) | (41.5)
*Net cash used in investing activities | (38.4) | (41.5)
Financing activities:
  Repayment of debt | (10.0) | —
  Dividends paid | (12.0) | (10.0)
*Net cash used in financing activities | (22.0) | (10.0)
*Net increase in cash | $13.4 | $2.2

## Our people

We count everyone on the payroll at the end of the year, apprentices included.

Employees | 2025 | 2024
Workshops | 1,140 | 1,065
Field service | 412 | 371
Engineering | 198 | 180
Sales and administration | 265 | 254
*Total employees | 2,015 | 1,780

## Outlook

The order book is healthy, and the glassworks has room for a second furnace. The board will decide on it once
the first has run through a full winter.
"""


def table(block):
    lines = block.split("\n")
    rows = [[cell.strip(" *") for cell in line.split("|")] for line in lines]
    count = len(rows[0]) - 1
    style = [
        ("FONT", (0, 0), (-1, -1), "Helvetica", 9.5),
        ("FONT", (0, 0), (-1, 0), "Helvetica-Bold", 9.5),
        ("ALIGN", (1, 0), (-1, -1), "RIGHT"),
        ("LINEBELOW", (0, 0), (-1, 0), 0.8, INK),
        ("ROWBACKGROUNDS", (0, 1), (-1, -1), [None, colors.HexColor("#eef2f7")]),
    ]
    for n, line in enumerate(lines):
        if line.startswith("  "):
            style.append(("LEFTPADDING", (0, n), (0, n), 18))
        if line.startswith("*"):
            style += [("FONT", (0, n), (-1, n), "Helvetica-Bold", 9.5), ("LINEABOVE", (1, n), (-1, n), 0.5, INK)]
    padded = [row + [""] * (count + 1 - len(row)) for row in rows]
    return Table(padded, colWidths=[WIDTH - 100 * count] + [100] * count, style=style)


def story():
    for block in REPORT.strip().split("\n\n"):
        if block == "---":
            yield PageBreak()
        elif "|" in block:
            yield table(block)
            yield Spacer(0, 14)
        else:
            style = next(style for mark, style in STYLES.items() if block.startswith(mark))
            yield Paragraph(block.lstrip("# "), style)


def header_and_footer(canvas, document):
    canvas.setFont("Helvetica", 8)
    canvas.setFillColor(colors.grey)
    canvas.drawString(MARGIN + 6, A4[1] - 40, COMPANY)
    canvas.drawRightString(A4[0] - MARGIN - 6, A4[1] - 40, "Annual Report 2025")
    canvas.drawCentredString(A4[0] / 2, 36, f"A fictional company | Page {document.page}")


if __name__ == "__main__":
    SimpleDocTemplate(
        str(Path(__file__).with_name("annual-report.pdf")),
        pagesize=A4,
        leftMargin=MARGIN,
        rightMargin=MARGIN,
        title=f"{COMPANY}: Annual Report 2025",
        author=COMPANY,
        invariant=True,
    ).build(list(story()), onFirstPage=header_and_footer, onLaterPages=header_and_footer)
