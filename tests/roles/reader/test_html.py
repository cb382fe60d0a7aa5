import pytest

from tests.roles.reader.helpers import document, grid, page_of, pieces, prose, tables, units

BREAK = '<hr style="page-break-after:always">'


def table(*rows):
    """Each row is cells between bars. A cell may open with its attributes and a ">"."""
    cells = (
        "".join(f"<td {c}" if "span=" in c or "style=" in c else f"<td>{c}" for c in row.split("|")) for row in rows
    )
    return "<table>" + "".join(f"<tr>{row}" for row in cells) + "</table>"


def grid_of(*rows):
    [unit] = tables(document("a.html", table(*rows)))
    return grid(unit)


def test_signs_in_cells_of_their_own_join_their_number_under_its_header():
    assert grid_of(
        "|colspan=7>Year ended|",
        "|colspan=3>2024||colspan=3>2023||colspan=2>Change",
        "Sales|$|410|&nbsp;||$|(395|)||(3|)%",
        "Costs|colspan=2>300|||colspan=2>—|||12|%",
    ) == [
        ["", "Year ended", "<", ""],
        ["", "2024", "2023", "Change"],
        ["Sales", "$410", "$(395)", "(3)%"],
        ["Costs", "300", "—", "12%"],
    ]


def test_a_header_over_the_currency_sign_heads_the_numbers():
    assert grid_of("|2024||2023|", "Sales|$|410|$|395", "Costs||300||290") == [
        ["", "2024", "2023"],
        ["Sales", "$410", "$395"],
        ["Costs", "300", "290"],
    ]


def test_a_column_of_units_and_a_percent_header_stay_columns():
    assert grid_of("|Unit|2024|%", "Price|$|41|3", "Share|%|30|2") == [
        ["", "Unit", "2024", "%"],
        ["Price", "", "$41", "3"],
        ["Share", "%", "30", "2"],
    ]


def test_a_rowspan_repeats_a_label_but_never_a_number():
    assert grid_of("rowspan=2>North|Bikes|rowspan=2>410|7", "Parts|8") == [
        ["North", "Bikes", "410", "7"],
        ["North", "Parts", "", "8"],
    ]


def test_absurd_spans_are_bounded():
    assert grid_of("colspan=999999999 rowspan=x>Sales|4", "colspan=999999999>Costs|3") == [
        ["Sales", "4"],
        ["Costs", "3"],
    ]


def test_padding_spaces_and_empty_cells_indent_a_label():
    rows = (
        "colspan=2>Assets|9",
        "colspan=2 style='padding:0 0 0 9pt'>Cash|4",
        "colspan=2>" + "&nbsp;" * 8 + "Coins|1",
        "|Gold|2",
    )
    [unit] = tables(document("a.html", table(*rows)))
    assert [row.indent for row in unit.rows] == [0, 1, 2, 3]


def test_layout_tables_give_up_their_prose_and_inner_tables():
    inner = table("Sales|410", "Costs|300")
    page = (
        table("•|Sales rose 4%.", "-|5% left.") + f"<table><tr><td><p>Costs fell.</p></td><td>{inner}</td></tr></table>"
    )
    report = document("a.html", page)
    assert prose(report) == ["• Sales rose 4%.\n\n• 5% left.\n\nCosts fell."]
    assert [grid(unit) for unit in tables(report)] == [[["Sales", "410"], ["Costs", "300"]]]


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("532<sup>2</sup> units on the 1<sup>st</sup>", "532² units on the 1st"),
        ('532<span style="position:relative;top:-3pt">(1)</span> units', "532⁽¹⁾ units"),
        ("<span>1,2</span><b>34</b> un&shy;its", "1,234 units"),
        ("<script>a=1</script><!-- 2 --><p hidden>3</p><p style='DISPLAY: none'><b>4</b></p>Shown", "Shown"),
        (
            "<style>/* x */ .a{display:none} @media(width<9em){.b{display:none}}</style><p class=a>1<p class=b>2",
            "2",
        ),
        ("Sales were $4<br>million.<br>Costs fell.", "Sales were $4 million.\n\nCosts fell."),
        ("<div>" * 5000 + "Deep 4%" + "</div>" * 5000, "Deep 4%"),
        ("<table><tr><td>" * 2000 + "Deep 4%", "Deep 4%"),
        ("<html><body><p>One.</p></body></html><p>Two.</p>", "One.\n\nTwo."),
    ],
    ids=lambda text: text[:30],
)
def test_the_text_is_what_a_browser_shows(page, expected):
    assert prose(document("a.html", page)) == [expected]


def test_bold_lines_are_headings_ranked_by_their_look():
    page = """<title>Larch 2024</title><p><b>RESULTS</b><p style="font-weight:700">Bikes<p>Up 4%.
        <p><b>Parts</b><p><b>Note</b> that they fell.<p><b>This whole sentence matters.</b>"""
    report = document("a.html", page)
    assert [pieces(unit, "heading") for unit in units(report)] == [["RESULTS", "Bikes"], ["RESULTS", "Parts"]]
    assert pieces(units(report)[0], "title") == [report.title] == ["Larch 2024"]


def test_running_text_is_dropped_and_a_sentence_runs_over_the_page():
    bodies = "Sales rose.", "Costs fell to", "$4 million.", "Debt rose."
    page = BREAK.join(f"<p>Contents<p>{body}<p>Larch | Annual Report | {n}</p>" for n, body in enumerate(bodies, 7))
    report = document("a.html", page)
    assert report.text == "Contents\n\nSales rose.\n\nCosts fell to $4 million.\n\nDebt rose.\n"
    assert [page_of(report, text) for text in ("Costs", "$4", "Debt")] == [2, 3, 4]


def test_a_figure_or_a_scale_on_every_page_is_content():
    report = document("a.html", BREAK.join(f"<p>(in millions)<p>Shops opened: {n}</p>" for n in range(1, 5)))
    assert (report.text.count("(in millions)"), report.text.count("Shops")) == (4, 4)


def test_a_break_after_and_a_break_before_are_one_break():
    report = document("a.html", f'<p>One.</p>{BREAK}<p style="break-before:page">Two.</p>{BREAK}')
    assert (page_of(report, "Two"), len(report.page_starts)) == (2, 2)


@pytest.mark.parametrize(
    ("declared", "encoding", "text"),
    [
        ("iso-8859-1", "cp1252", "It cost €5 – net."),
        ("gb2312", "gbk", "收入5亿元。"),
        ("big5", "big5", "營業收入5億元。"),
    ],
)
def test_a_declared_charset(declared, encoding, text):
    assert prose(document("a.html", f'<meta charset="{declared}"><p>{text}'.encode(encoding))) == [text]


@pytest.mark.parametrize("declared", ["acme-20240630", "form10k.htm", "q3_final", "Untitled Document"])
def test_a_title_that_is_only_a_file_name_gives_way_to_the_heading(declared):
    page = document("page.html", f"<title>{declared}</title><h1>Harbour review</h1><p>Rent was $5.</p>")
    assert page.title == "Harbour review"
    assert declared not in page.text


def test_a_filing_is_named_after_its_filer():
    cover = "<h2>Securities office</h2><h2>Harbour Ltd</h2><p>(Exact name of issuer)</p>"
    assert document("page.html", cover).title == "Harbour Ltd"
