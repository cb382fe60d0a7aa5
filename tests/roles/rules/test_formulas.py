"""Typed numbers among formulas, and sums with the wrong range, in real workbooks."""

import io
import re
import zipfile
from pathlib import Path

import msgspec
import pytest

import swarm
from swarm.roles.reader.office import excel
from swarm.roles.reader.units import assemble
from swarm.state.document import Unit
from swarm.state.work import ReadLimits
from tests.roles.rules.workbooks import workbook_from

CODES = ("typed-over-formula", "short-sum")
PARTS = "Coast | 1,120 | 1,205 | 1,310; Inland | 398 | 431 | 452; Islands | 77 | 84 | 96"
SALES = f"Sales | 2022 | 2023 | 2024; {PARTS}"
ORDER = "Item | Boxes | Each | Due; Bolts | 12 | 25 | =B2*C2; Nuts | 31 | 14 | =B3*C3; Pins | 45 | 62 | {}"
FIRST_HALF = "Region | Jan | Feb | Mar | {}; Coast | 112 | 125 | 131 | {}; Inland | 39 | 43 | 47 | {}"


def table(rows):
    """From rows with semicolons between them."""
    return "\n".join(f"| {row} |" for row in rows.split("; "))


def findings(data, **options):
    Path("book.xlsx").write_bytes(workbook_from(table(data)) if isinstance(data, str) else data)
    return swarm.run("book.xlsx", **options).findings


def sums(label, first, last, columns="BCD"):
    return " | ".join([label, *(f"=SUM({c}{first}:{c}{last})" for c in columns)])


def edited(data, change):
    """With its sheet's XML changed."""
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(out := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name).decode()) if name.endswith("sheet1.xml") else old.read(name))
    return out.getvalue()


def units(rows):
    limits = ReadLimits(**dict.fromkeys(ReadLimits.__struct_fields__, 10**7))
    return list(assemble(excel.parse(workbook_from(table(rows)), limits), limits).units.values())


TYPED = {
    "a total between sums": (f"{SALES}; Total | =SUM(B2:B4) | 1,702 | =SUM(D2:D4)", "C5", "1,720", "=SUM(C2:C4)"),
    "the last total": (f"{SALES}; Total | =SUM(B2:B4) | =SUM(C2:C4) | 9,000", "D5", "1,858", "=SUM(D2:D4)"),
    "a product": (ORDER.format("2,970") + "; Caps | 8 | 17 | =B5*C5", "D4", "2,790", "=B4*C4"),
    "a subtotal that a total counts": (
        f"{SALES}; Subtotal | =SUM(B2:B4) | 1,500 | =SUM(D2:D4); Other | 11 | 12 | 13; "
        "Total | =B5+B6 | =C5+C6 | =D5+D6",
        *("C5", "1,720", "=SUM(C2:C4)"),
    ),
    "a link of a chain": (
        "Day | Paid in | Balance; Opening | | 500; A | 21 | =C2+B3; B | 34 | =C3+B4; C | 47 | 620; D | 58 | =C5+B6",
        *("C5", "602", "=C4+B5"),
    ),
}


@pytest.mark.parametrize(("rows", "cell", "mend", "formula"), TYPED.values(), ids=TYPED)
def test_a_typed_number_that_differs_is_one_error(rows, cell, mend, formula):
    [finding] = findings(rows)
    assert (finding.rule, finding.severity) == ("typed-over-formula", "error")
    assert (finding.culprit.cell, finding.mend) == (cell, mend)
    assert f"{cell} is typed in" in finding.message
    assert formula in finding.message


SHORT = {
    "the last row": (f"{SALES}; Total | =SUM(B2:B4) | =SUM(C2:C3) | =SUM(D2:D4)", "C5", "C2:C3 and leaves out C4"),
    "the first row": (f"{SALES}; Total | =SUM(B2:B4) | =SUM(C3:C4) | =SUM(D2:D4)", "C5", "C3:C4 and leaves out C2"),
    "a lone sum": ("Item | Paid; Rent | 310; Wages | 452; Travel | 27; Total costs | =SUM(B2:B3)", "B5", "out B4"),
    "no label": (f"{SALES}; Country | =SUM(B2:B4) | =SUM(C2:C3) | =SUM(D2:D4)", "C5", "leaves out C4"),
    "the header's year": (f"{SALES}; Total | =SUM(B2:B4) | =SUM(C1:C4) | =SUM(D2:D4)", "C5", "C1:C4, unlike"),
    "a shifted range": (f"{SALES}; Total | =SUM(B2:B4) | =SUM(C1:C3) | =SUM(D2:D4)", "C5", "C2:C4 comes to 1,720"),
    "along a row": (FIRST_HALF.format("Total", "=SUM(B2:D2)", "=SUM(B3:C3)"), "E3", "leaves out D3"),
}


@pytest.mark.parametrize(("rows", "cell", "said"), SHORT.values(), ids=SHORT)
def test_a_sum_of_the_wrong_range_is_one_error(rows, cell, said):
    [finding] = findings(rows)
    assert (finding.rule, finding.severity, finding.culprit.cell) == ("short-sum", "error", cell)
    assert said in finding.message


def test_where_most_sums_are_short_the_whole_one_is_not_blamed():
    found = findings(f"{SALES}; Country | =SUM(B2:B3) | =SUM(C2:C3) | =SUM(D2:D4)")
    assert [finding.culprit.cell for finding in found] == ["B5", "C5"]


INNOCENT = {
    "a typed total that is right": f"{SALES}; Total | =SUM(B2:B4) | 1,720 | =SUM(D2:D4)",
    "a rounded result": "Item | Cost | Third; A | 101 | =B2/3; B | 100 | 33.33; C | 205 | =B4/3",
    "actuals and a forecast": "Line | 2023 | 2024 | 2025 | 2026 | 2027; Sales | 910 | 1,000 | =C2*2 | =D2*2 | =E2*2",
    "one actual and a driver": "Line | 2024 | 2025 | 2026 | 2027; Boxes | 41 | 45 | 48 | 52; Each | 12 | 13 | 14 | 15; "
    "Sales | 503 | =C2*C3 | =D2*D3 | =E2*E3",
    "actuals down a column": "Year | Boxes | Each | Sales; 2024 | 41 | 12 | 503; 2025 | 45 | 13 | =B3*C3; "
    "2026 | 48 | 14 | =B4*C4; 2027 | 52 | 15 | =B5*C5",
    "an opening value": "Day | Paid in | Balance; A | 15 | 500; B | 21 | =C2+B3; C | 34 | =C3+B4; D | 58 | =C4+B5",
    "a chain that restarts": "Day | In | So far; A | 15 | 15; B | 21 | =C2+B3; C | 34 | =C3+B4; "
    "D | 58 | 58; E | 9 | =C5+B6",
    "amounts and shares in turn": "Area | Men | Part | Women | Part; A | 31 | =B2/B$3 | 47 | =D2/D$3; "
    "All | 62 | 1 | 94 | 1",
    "a flat charge": ORDER.format("=B4*C4") + "; Delivery | | | 35; Caps | 8 | 17 | =B6*C6",
    "a price among totals": "Item | Boxes | Average price | Sales; A | 12 | 25 | 300; B | 31 | 14 | 434; "
    "Total | =SUM(B2:B3) | 17 | =SUM(D2:D3)",
    "a level among flows": FIRST_HALF.format("Quarter", "=SUM(B2:D2)", "=SUM(B3:D3)") + "; Staff | 21 | 22 | 25 | 25",
    "subtotals": f"{SALES}; {sums('Subtotal', 2, 4)}; Web | 51 | 62 | 73; Post | 14 | 15 | 19; {sums('Total', 5, 7)}",
    "subtotals at the foot": f"{SALES}; Web | 51 | 62 | 73; {sums('Total', 2, 3)}; {sums('Total', 4, 5)}",
    "of which": f"{SALES}; of which: Skye | 31 | 32 | 35; {sums('Total', 2, 4)}",
    "a list of which": f"{SALES}; Of which: | | | ; Skye | 31 | 32 | 35; {sums('Total', 2, 4)}",
    "an indented detail": f"{SALES};   Skye | 31 | 32 | 35; {sums('Total', 2, 4)}",
    "revenue above the costs": f"Line | 2022 | 2023 | 2024; Revenue | 2,900 | 3,100 | 3,300; {PARTS}; "
    + sums("Total costs", 3, 5),
    "a part by name": f"{SALES}; {sums('Total mainland', 2, 3)}",
    "a part by exclusion": f"{SALES}; {sums('Total excluding islands', 2, 3)}",
    "a rate before the total": f"{SALES}; Growth | 4% | 5% | 6%; {sums('Total', 2, 4)}",
    "some of the months": FIRST_HALF.format("YTD total", "=SUM(B2:C2)", "=SUM(B3:C3)"),
    "last year before the months": "Region | 2023 | Jan | Feb | Total; Coast | 912 | 125 | 131 | =SUM(C2:D2); "
    "Inland | 390 | 43 | 47 | =SUM(C3:D3)",
    "a total above its parts": f"Sales | 2022 | 2023 | 2024; {sums('Total', 3, 5)}; {PARTS}",
    "a nil row left out": f"{SALES}; Other | 0 | 0 | 0; {sums('Total', 2, 4)}",
}


@pytest.mark.parametrize("rows", INNOCENT.values(), ids=INNOCENT)
def test_an_innocent_layout_gives_nothing(rows):
    assert not [finding.message for finding in findings(rows) if finding.rule in CODES]


def test_a_formula_that_is_not_worked_out_gives_a_warning_only_from_both_sides():
    [finding] = findings(f"{SALES}; Peak | =MAX(B2:B4) | 1,100 | =MAX(D2:D4)")
    assert (finding.rule, finding.severity) == ("typed-over-formula", "warning")
    assert "=MAX(C2:C4)" in finding.message
    assert not findings(f"{SALES}; Peak | =MAX(B2:B4) | =MAX(C2:C4) | 1,100")


def test_shared_formulas_are_read_as_their_cells_have_them():
    def shared(xml):
        xml = re.sub(r"<f>SUM\(B2:B(\d)\)</f>", r'<f t="shared" ref="B5:D5" si="0">SUM(B2:B\1)</f>', xml)
        return re.sub(r"<f>[^<]*</f>", '<f t="shared" si="0"/>', xml)

    [typed] = findings(edited(workbook_from(table(TYPED["a total between sums"][0])), shared))
    assert "=SUM(C2:C4) would give 1,720" in typed.message
    short = findings(edited(workbook_from(table(f"{SALES}; {sums('Total', 2, 3)}")), shared))
    assert [finding.mend for finding in short] == ["1,595", "1,720", "1,858"]


def test_a_formulas_text_stays_text():
    data = workbook_from(table(f"{SALES}; Peak | =MAX(B2:B4) | 1,100 | =MAX(D2:D4)"))
    data = edited(data, lambda xml: xml.replace("MAX(", 'IFERROR("{gap}&lt;b&gt;B2",'))
    [finding] = findings(data, out="out")
    assert '=IFERROR("{gap}<b>B2",C2:C4)' in finding.message
    assert not any("<b>B2" in path.read_text(encoding="utf-8") for path in Path("out").glob("*.html"))


def test_the_total_is_still_checked_when_the_formula_rule_is_ignored():
    [finding] = findings(TYPED["a total between sums"][0], overrides=["rules.ignore=[typed-over-formula]"])
    assert finding.rule == "table-total"


def test_a_chinese_report_names_the_cells():
    rows = "项目 | 2023年 | 2024年; 华东地区 | 1,205 | 1,310; 华南地区 | 431 | 452; 华北地区 | 84 | 96"
    [finding] = findings(f"{rows}; 合计 | =SUM(B2:B4) | =SUM(C2:C3)")
    assert "C5 的公式只对 C2:C3 求和，遗漏了 C4" in finding.message


def test_a_unit_without_formulas_is_stored_without_the_field():
    [plain], [summed] = units(SALES), units(f"{SALES}; {sums('Total', 2, 4)}")
    assert b"held" not in msgspec.json.encode(plain)
    assert summed.held
    assert [msgspec.json.decode(msgspec.json.encode(unit), type=Unit) for unit in (plain, summed)] == [plain, summed]
