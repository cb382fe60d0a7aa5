import pytest

from swarm.roles.aligner import align
from swarm.roles.extractor import extract
from swarm.roles.reader import read
from swarm.state.facts import Context, Evidence, Sighting
from swarm.state.work import AlignInput, ExtractInput, ReadLimits
from tests.roles.extractor.table_samples import markdown
from tests.roles.rules.outcomes import weighed_across


def sightings_in(source: str, text: str) -> list[Sighting]:
    document = read("source.md", text.encode(), ReadLimits())
    found = []
    for placement in document.placements:
        unit = document.units[placement.unit]
        for candidate in extract(ExtractInput(unit=unit)).candidates:
            span = placement.locate(unit, candidate.span)
            lent = filter(None, (candidate.scale_from, candidate.unit_from))
            evidence = Evidence(
                source=source,
                start=span.start,
                end=span.end,
                text=candidate.text,
                quote=candidate.quote.of(unit.text),
                context=tuple(Context(start=at.start, end=at.end, text=at.of(unit.text)) for at in lent),
                page=None,
                by="extractor",
                job="",
                at="",
            )
            found.append(
                Sighting(fact="", claim=candidate.claim, evidence=evidence, unit=placement.unit, cell=candidate.cell)
            )
    return found


def texts(check, found):
    return [found[index].evidence.text for index in sorted(check.figures)]


def aligned(*sources: str) -> list[tuple[str, list[str], str]]:
    """The outcome, the numbers and the message of each check."""
    found = [s for n, text in enumerate(sources, 1) for s in sightings_in(f"S{n}", text)]
    return [
        ("passed" if check.passed else check.severity, texts(check, found), check.message)
        for check in weighed_across(align(AlignInput(sightings=tuple(found))).checks, found)
    ]


def failures(*sources: str) -> list[tuple[str, list[str]]]:
    return [(outcome, numbers) for outcome, numbers, _ in aligned(*sources) if outcome != "passed"]


RESULTS = markdown("|2024|2023\nTotal revenue|$4,213|$3,870\nNet income|512|447", "(in thousands)")


def test_two_sources_that_differ_are_an_error():
    assert aligned("Revenue was $4.2 million in 2023.", "Revenue was $4.8 million in 2023.") == [
        (
            "error",
            ["$4.2 million", "$4.8 million"],
            '"Revenue" for 2023 is stated as $4.2 million, but also as $4.8 million, a difference of 0.6 million.',
        )
    ]


def test_all_the_values_for_one_thing_are_one_check():
    said = [f"Revenue was ${value} million in 2023." for value in ("4.2", "4.8", "4.2", "4.8")]
    assert failures(*said) == [("error", ["$4.2 million", "$4.8 million"] * 2)]


def test_a_sentence_is_held_against_the_row_that_it_repeats():
    [(outcome, numbers, message)] = aligned(f"Revenue was $4.8 million in 2024.\n\n{RESULTS}")
    assert (outcome, numbers) == ("error", ["$4.8 million", "$4,213"])
    assert "$4.8 million in the text, but as $4,213 (in thousands) in a table, a difference of 0.59 million" in message


@pytest.mark.parametrize(
    "said", ["$4.2 million", "$4,213,000", "about $4.1 million", "more than $4 million", "$4.0 million to $4.5 million"]
)
def test_roundings_bounds_and_ranges_agree(said):
    assert [outcome for outcome, _, _ in aligned(f"Revenue in 2024 was {said}.", RESULTS)] == ["passed"]


def test_a_bound_that_is_broken_is_a_finding():
    [(_, numbers)] = failures("Revenue was more than $5 million in 2024.", RESULTS)
    assert numbers == ["$5 million", "$4,213"]


@pytest.mark.parametrize(
    "other",
    [
        "Revenue was $4.8 million in 2022.",
        "Revenue was $1.1 million in the first quarter of 2023.",
        "Revenue was €4.8 million in 2023.",
        "Net income was $4.8 million in 2023.",
        "Adjusted revenue was $4.8 million in 2023.",
        "It was $4.8 million in 2023.",
    ],
)
def test_different_things_never_conflict(other):
    assert aligned("Revenue was $4.2 million in 2023.", other) == []


def test_a_rise_and_a_fall_conflict():
    assert failures("Revenue rose 5% in 2024.", "Revenue fell 5% in 2024.") == [("error", ["5%", "5%"])]


@pytest.mark.parametrize("rows", [0, 250])
def test_two_sentences_of_one_source_conflict_if_they_are_near_whatever_its_size(rows):
    shops = markdown("|2024\n" + "\n".join(f"Shop {n}x|{n}" for n in range(rows))) if rows else ""
    report = f"Revenue was $412 million in 2024.\n\n{shops}\nRevenue was ${{}} million in 2024."
    assert "error" not in dict(failures(report.format(95)))
    assert failures(report.format(421)) == [("error", ["$412 million", "$421 million"])]


def test_a_row_that_agrees_in_its_other_year_is_the_same_row():
    again = markdown("|2024|2023\nNet income|$521|$447\nDepreciation|88|81", "(in thousands)")
    assert failures(f"{RESULTS}\n{again}") == [("error", ["512", "$521"])]


def test_a_year_meets_a_date_only_where_the_rest_of_the_row_agrees():
    dated = markdown("|June 30, 2024|June 30, 2023\nInventories|$7,286|$6,331")
    assert failures(dated + markdown("|2024|2023\nTotal inventories|$7,826|$6,331")) == [
        ("error", ["$7,286", "$7,826"])
    ]
    assert failures(dated, markdown("|2024\nInventories|$7,826")) == []


def test_one_label_in_tables_of_different_scope_is_no_conflict():
    segment = markdown("|2024|2023\nTotal revenue|$1,904|$1,751\nNet income|233|190", "(in thousands)")
    assert failures(f"{RESULTS}\n{segment}") == []


def test_a_comparative_that_a_later_report_changes_is_a_warning():
    earlier = markdown("|2023|2022\nTotal revenue|$3,870|$3,514\nNet income|452|401", "(in thousands)")
    assert failures(earlier, RESULTS) == [("warning", ["452", "447"])]


def test_a_restated_figure_is_no_error():
    restated = markdown("|2023 (restated)\nNet income|$439", "(in thousands)")
    assert "error" not in dict(failures(f"{RESULTS}\n{restated}"))


def test_two_tables_that_state_one_figure_each_conflict_across_sources():
    assert failures(*(markdown(f"|2024\nRevenue|{value}") for value in ("$410", "$480"))) == [
        ("error", ["$410", "$480"])
    ]


def test_a_source_that_names_no_entity_is_held_against_the_only_one_named():
    acme, memo = "Acme Corp reported revenue of $5 million in 2023.", "Revenue was $6 million in 2023."
    assert failures(acme, memo) == [("warning", ["$5 million", "$6 million"])]
    assert failures(acme, memo, "Bolt Inc reported revenue of $7 million in 2023.") == []


def test_a_past_figure_under_an_outlook_heading_is_no_forecast():
    text = "## Results\n\nRevenue was $5 million in 2023.\n\n## Outlook\n\nRevenue was $6 million in 2023."
    assert failures(text) == [("error", ["$5 million", "$6 million"])]


def test_a_difference_between_chinese_figures_is_in_their_scale():
    [(_, _, message)] = aligned("2023年净利润9,860万元。", "2023年净利润9,680万元。")
    assert message.endswith("a difference of 180万.")


@pytest.mark.parametrize(
    "second",
    [
        "## Key metrics\n\nTurnover was $5.3m in 2022.",
        "## Warehouse Survey\n\nTurnover was $5.3m in 2022.",
        "Afterwards the treasurer confirmed that turnover was $5.3m in 2022.",
        "- Turnover 2022: $5.3m",
        markdown("Shop|2022\nQuay|2,100\nMill|3,200\nTotal|5,300", "## Turnover by shop ($000)"),
    ],
)
def test_a_plain_contradiction_in_a_short_file_is_an_error(second):
    assert [outcome for outcome, _ in failures(f"# Pack\n\nTurnover was $4.6m in 2022.\n\n{second}")] == ["error"]


@pytest.mark.parametrize("lead", ["## Musings\n\n", "## Loose ends\n\n", "A supplier said that ", "Quay:\n\n"])
def test_a_figure_whose_scope_is_in_doubt_is_a_warning_only_if_it_is_near(lead):
    second = "- Turnover 2022: {}" if ":" in lead else "Turnover was {} in 2022."
    text = f"# Pack\n\nTurnover was $4.6m in 2022.\n\n{lead}{second}"
    assert failures(text.format("$5.3m")) == [("warning", ["$4.6m", "$5.3m"])]
    assert failures(text.format("$1.2m")) == []


@pytest.mark.parametrize("headings", [["Marine", "Land"], ["Marine segment"], ["Marine services"]])
def test_the_parts_of_a_business_do_not_contradict_the_whole(headings):
    parts = "".join(f"\n\n## {heading}\n\nTurnover was $3.9m in 2022." for heading in headings)
    assert failures(f"# Pack\n\nTurnover was $4.6m in 2022.{parts}") == []


def test_the_total_of_some_of_the_parts_is_not_the_whole():
    largest = markdown("|2022\nQuay|2,100\nMill|1,800\nTotal|3,900", "## Turnover by major customer ($000)")
    assert failures(f"Turnover was $4.6m in 2022.\n\n{largest}") == []


def test_two_tables_of_a_short_source_that_differ_under_one_label_get_a_warning():
    plan = markdown("|2025 Actual|2026 Budget\nWages|$300,000|$310,000\nTotal running costs|$700,000|$800,000")
    summary = markdown("|2025 Actual|2026 Budget\nGrants|$900,000|$950,000\nTotal running costs|$700,000|$840,000")
    assert failures(f"{plan}\n\nIn short:\n\n{summary}") == [("warning", ["$800,000", "$840,000"])]


def test_a_budgeted_figure_is_held_to_the_budget_column():
    table = markdown("|2025 Actual|2026 Budget\nRevenue|$700,000|$800,000")
    assert not failures(f"{table}\n\nBudgeted revenue for 2026 is $0.8 million.")
    [(_, numbers)] = failures(f"{table}\n\nBudgeted revenue for 2026 is $1.1 million.")
    assert numbers == ["$800,000", "$1.1 million"]


@pytest.mark.parametrize(("other", "count"), [("Marketing revenue", 0), ("Markets revenue", 1), ("Market revenues", 1)])
def test_a_plural_names_the_same_thing_but_another_ending_does_not(other, count):
    assert len(failures(f"Market revenue was $4.2 million in 2023.\n\n{other} was $4.8 million in 2023.")) == count
