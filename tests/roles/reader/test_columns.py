import random

import pytest

from swarm.roles.reader.line_breaks import width
from tests.roles.reader.helpers import document, grid, pieces, prose, tables

STATEMENT = """\
Results of operations

The results were as follows (in millions):

                          Three Months          Nine Months
                         2023      2022       2023       2022
                       -------   -------    -------    -------
Revenue:
  Products .........   $ 1,200   $ 1,100    $ 3,500    $ 3,300
  Services                 300       (25)       900
                       -------   -------    -------    -------

Total                  $ 1,500   $ 1,075    $ 4,400    $ 3,300
                       =======   =======    =======    =======

Sales rose in both periods.  Costs fell 3%.
"""


@pytest.mark.parametrize(("name", "frame"), [("a.txt", "{}"), ("a.md", "```\n{}```"), ("a.html", "<pre>{}</pre>")])
def test_a_statement_lined_up_with_spaces_is_a_table(name, frame):
    read = document(name, frame.format(STATEMENT))
    [table] = tables(read)
    assert grid(table) == [
        ["", "Three Months", "<", "Nine Months", "<"],
        ["", "2023", "2022", "2023", "2022"],
        ["Revenue:", "", "", "", ""],
        ["Products", "$ 1,200", "$ 1,100", "$ 3,500", "$ 3,300"],
        ["Services", "300", "(25)", "900", ""],
        ["Total", "$ 1,500", "$ 1,075", "$ 4,400", "$ 3,300"],
    ]
    assert table.rows[3].indent > table.rows[5].indent
    assert "in millions" in pieces(table, "caption")[-1]
    assert "Costs fell 3%." in prose(read)[-1]


@pytest.mark.parametrize("seed", range(40))
def test_any_aligned_table_reads_back_in_the_usual_encodings(seed):
    rng = random.Random(seed)
    labels = ["营业收入", "其他", "销售费用及管理费用", "Net sales", "Tax"]
    count = rng.randint(1, 6)
    rows = [["项目", *(f"{2024 - n}年" for n in range(count))]]
    rows += [[rng.choice(labels), *(f"{rng.randint(1, 10**7) / 10:,}" for _ in range(count))] for _ in range(6)]
    if count > 1:
        rows[rng.randint(1, 6)][rng.randint(1, count)] = ""
    right, size = rng.random() < 0.5, rng.randint(13, 18)

    def padded(text, size, right):
        return " " * (size - width(text)) * right + text + " " * (size - width(text)) * (not right)

    lines = (padded(label, 20, False) + "".join(padded(text, size, right) for text in rest) for label, *rest in rows)
    source = "本公司主要会计数据如下，单位为万元。\n\n" + "\n".join(lines)
    [table] = tables(document("a.txt", source.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "gb18030"]))))
    assert grid(table) == rows


def test_no_break_spaces_line_up_columns_as_spaces_do():
    source = "Sales by region\n\nRegion   2023\nNorth   1,250\nSouth     830\n".replace(" ", "\xa0")
    assert grid(tables(document("a.txt", source))[0]) == [["Region", "2023"], ["North", "1,250"], ["South", "830"]]


def test_prose_with_double_spaces_and_numbered_lists_is_no_table():
    source = "1.  Sales rose 5%.  Costs were $3 million.\n2.  Staff numbered 300.  That is 12 more.\n"
    assert not tables(document("a.txt", source))


def test_a_row_of_dashes_is_a_rule_and_not_zeros():
    [table] = tables(document("a.csv", "Item,2023,2022\nA,1,-\n,---,---\nTotal,1,-\n"))
    assert [row[0] for row in grid(table)] == ["Item", "A", "Total"]
