import random
from datetime import date, datetime, timedelta
from decimal import Decimal

import pytest
from openpyxl.utils.datetime import MAC_EPOCH

from swarm.roles.reader.office.formats import shown_number
from swarm.state.document import Span
from swarm.state.text.notation import PLAIN
from swarm.state.text.quantities import read_cell
from tests.roles.reader.helpers import document, grid, tables
from tests.roles.reader.office_files import saved, workbook


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.1234, "0.0%", "12.3%"),
        (2.675, "0.00", "2.68"),
        (-1234.5, '"$"#,##0_);("$"#,##0)', "($1,235)"),
        (0, '_(* #,##0_);_(* (#,##0);_(* "-"??_)', "-"),
        (0, '[$$-C09]* #,##0;-[$$-C09]* #,##0;[$$-C09]* "-"??', "-"),
        (0.1 + 0.2, "General", "0.3"),
        (5, ";;;", "5"),
        (-0.2, "0", "0"),
        (4.2, '0.0"m"', "4.2m"),
        (1234567, '0.0,"MW"', "1234.6MW"),
        (1234567, r"000\-0000", "123-4567"),
        # Currencies.
        (1500, "#,##0.00 [$€-407]", "1,500.00 €"),
        (1500, "[$$-409]#,##0", "$1,500"),
        (-1500, "[$$-1009]#,##0", "CAD -1,500"),
        (1500, "[$$-en-AU]#,##0", "AUD 1,500"),
        (1500, "[$$-4809]#,##0", "SGD 1,500"),
        (1500, "[$$-407]#,##0", "$1,500"),
        (1500, "[$US$-1009]#,##0", "US$1,500"),
        (1500, "[$R$-416] #,##0", "R$ 1,500"),
        (1500, "[$¥-411]#,##0", "JPY 1,500"),
        (1500, "[$¥-804]#,##0", "CNY 1,500"),
        (1500, "#,##0 [$kr-41D]", "1,500 SEK"),
        (1500, "[$kr.-406] #,##0", "DKK 1,500"),
        (1500, "[$SFr.-807] #,##0", "CHF 1,500"),
        (1500, '"R$" #,##0', "R$ 1,500"),
        (1500, "#,##0 USD", "1,500 USD"),
        # Signs.
        (-5, "0;[Red]0", "-5"),
        (-5, "[Red][<0]0;0", "-5"),
        (-5, "0;0-", "-5"),
        (-5, '0;"△"0', "-5"),
        (-5, '0;"▲ "0', "-5"),
        (0.05, '"▲"0%;"▼"0%', "5%"),
        (-0.05, '"▲"0%;"▼"0%', "-5%"),
        (5, '0" Dr";0" Cr"', "5"),
        (-5, '0" Dr";0" Cr"', "-5"),
        (5, '0.0" Cr";-0.0" Cr"', "5.0 Cr"),
        (-5, "(0);0", "5"),
        (50, r'"CHF" 0.\-\-', "CHF 50"),
        (50, '0",-"', "50"),
        # Groups of digits.
        (12345678, r"[>=10000000]##\,##\,##\,##0;[>=100000]##\,##\,##0;##,##0", "12,345,678"),
        (250, r"##\,##\,##0", "250"),
        (1250, "#'###'##0", "1,250"),
        (1250, r"#\.##0", "1,250"),
    ],
)
def test_a_number_is_shown_through_its_format(value, code, shown):
    assert shown_number(value, code) == (shown, 0, 0)


@pytest.mark.parametrize(
    ("code", "text", "scale", "places"),
    [
        ("#,##0,", "-1,234,567", 3, 0),
        ('£0.0,,"m";(£0.0,,"m")', "(£1,234,567)", 6, 1),
        ('[>=1000000]0.0,,"M";[<=-1000000]-0.00,,"M";0', "-1,234,567", 6, 2),
        ('#,##0," TEUR"', "-1,234,567 EUR", 3, 0),
        ('0.0,," MSEK"', "-1,234,567 SEK", 6, 1),
        ('"R$" 0.0,," milhões"', "R$-1,234,567", 6, 1),
        ('#,##0,"千円";"△"#,##0,"千円"', "-1,234,567円", 3, 0),
        ('0!.0,"万元"', "-1,234,567元", 4, 1),
        ('0"."0000"万吨"', "-1,234,567吨", 4, 4),
        ('0!.00,,"亿"', "-1,234,567", 8, 2),
        (r'₹0\.00," Lakh"', "-₹1,234,567", 5, 2),
        ('0.00,,,"Cr"\n%', "-1,234,567", 7, 2),
    ],
)
def test_a_scaled_number_is_stored_in_full_with_the_precision_that_it_shows(code, text, scale, places):
    book, sheet = workbook(["Item", "Cost"], ["A", -1234567], ["B", 5])
    sheet["B2"].number_format = code
    sheet.merge_cells("B2:C2")
    [table] = tables(document("a.xlsx", saved(book)))
    cell = table.rows[1].cells[1]
    assert (cell.span.of(table.text), cell.shown_scale, cell.shown_places) == (text, scale, places)


def test_what_is_shown_reads_back_to_within_its_last_place():
    rng = random.Random(0)
    for _ in range(500):
        value = rng.uniform(-1, 1) * 10 ** rng.randint(-2, 11)
        text = shown_number(
            value, rng.choice(["General", "0", "#,##0.00", "#,##0_);(#,##0)", '"$"#,##0.0', "#.##"])
        ).text
        quantity = read_cell(text, Span(0, len(text)), PLAIN)
        assert abs(quantity.value - Decimal(f"{value:.15g}")) <= quantity.step / 2, text


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (date(2023, 2, 1), "dd/mm/yy", "February 1, 2023"),
        (date(2023, 2, 1), "mmm-yy", "February 2023"),
        (date(2023, 2, 1), "yyyy-mm", "February 2023"),
        (date(2023, 2, 1), '"FY"yy', "FY2023"),
        (date(2023, 2, 1), 'yyyy"E"', "2023E"),
        (date(2023, 2, 1), 'mmm-yy" YTD"', "February 2023 YTD"),
        (date(2023, 2, 1), 'yyyy"年"m"月"', "2023年2月"),
        (datetime(2023, 2, 1, 14, 30), "m/d/yy h:mm", "February 1, 2023 14:30"),
        (datetime(2023, 2, 1, 14, 30), "h:mm AM/PM", "14:30"),
        (timedelta(hours=37.5), "[h]:mm", "37:30"),
    ],
)
@pytest.mark.parametrize("setting", [{}, {"iso_dates": True}, {"epoch": MAC_EPOCH}])
def test_a_date_is_spelt_out_to_the_grain_that_it_shows(value, code, shown, setting):
    book, sheet = workbook(["Item", value], ["A", 5])
    sheet["B1"].number_format = code
    for name, choice in setting.items():
        setattr(book, name, choice)
    assert grid(tables(document("a.xlsx", saved(book)))[0])[0][1] == shown


@pytest.mark.parametrize(("typed", "held", "mark"), [("1.340,5", "1250,5", ","), ("3,4", "1250.5", ".")])
def test_held_numbers_take_the_decimal_mark_of_typed_ones_but_not_of_note_numbers(typed, held, mark):
    book, _ = workbook(["Item", "Cost"], ["A", 1250.5], ["B", typed])
    [table] = tables(document("a.xlsx", saved(book)))
    assert (grid(table)[1][1], table.decimal_mark) == (held, mark)
