import pytest

from swarm.roles.extractor.table import table_candidates
from swarm.roles.verifier import verify
from swarm.state.work import VerifyInput
from tests.roles.extractor.table_samples import table
from tests.roles.rules.outcomes import weighed_within
from tests.roles.verifier.test_derived import failures

TOP = """项目|本期发生额|上期发生额
一、营业总收入|9,140.25|8,312.40
其中：营业收入|9,140.25|8,312.40
利息收入||
二、营业总成本|{}
其中：营业成本|5,021.13|4,870.22
利息支出||
税金及附加|83.41|77.09
销售费用|764.36|705.67
管理费用|938.12|853.14
财务费用|67.69|43.26
"""
OLD = (
    TOP.format("6,843.23|6,549.38")
    + """资产减值损失|-31.48|
加：公允价值变动收益（损失以“－”号填列）||
投资收益（损失以“－”号填列）|120.57|98.31
其中：对联营企业和合营企业的投资收益|44.18|39.02
其他收益|15.33|12.74
三、营业利润（亏损以“－”号填列）|2,432.92|1,874.07"""
)
NEW = (
    TOP.format("6,874.71|6,549.38")
    + """其中：利息费用|80.11|51.30
利息收入|14.52|9.87
加：其他收益|15.33|12.74
投资收益（损失以“－”号填列）|120.57|98.31
信用减值损失（损失以“-”号填列）|-21.46|-18.03
资产减值损失（损失以“-”号填列）|-31.48|-7.55
三、营业利润（亏损以“－”号填列）|2,348.50|1,848.49"""
)


@pytest.mark.parametrize("rows", [OLD, NEW], ids=["old", "new"])
def test_total_costs_and_operating_profit_are_borne_out(rows):
    unit = table(rows)
    found = table_candidates(unit)
    checks = weighed_within(verify(VerifyInput(unit=unit, candidates=tuple(found))).checks, found)
    assert all(check.passed for check in checks)
    assert {"5,021.13", "705.67", "120.57", "12.74"} <= {found[n].text for check in checks for n in check.figures}


@pytest.mark.parametrize(
    ("rows", "right", "wrong", "stated"),
    [
        (OLD, "764.36", "746.36", "6,843.23"),
        (OLD, "98.31", "89.31", "1,874.07"),
        (NEW, "853.14", "835.14", "6,549.38"),
        (NEW, "-21.46", "-12.46", "2,348.50"),
    ],
    ids=["old cost", "old gain", "new cost", "new impairment"],
)
def test_one_wrong_part_fails_its_total(rows, right, wrong, stated):
    assert [(check.severity, text) for check, text in failures(rows.replace(right, wrong))] == [("error", stated)]


def test_a_statement_that_lists_only_some_costs_fails_nothing():
    assert failures(OLD.replace("销售费用|764.36|705.67\n", "")) == []


def test_last_year_may_count_impairments_among_its_costs():
    assert failures(NEW.replace("6,549.38", "6,574.96")) == []
