from swarm.roles.extractor import extract
from swarm.state.work import ExtractInput
from tests.roles.extractor.passages import passage


def claims(text):
    return [
        found.claim
        for found in extract(ExtractInput(unit=passage(text, title="2024年国民经济和社会发展统计公报"))).candidates
    ]


def test_a_class_of_firms_after_qizhong_is_named_with_its_whole():
    whole, part = claims("全国建筑业企业利润7513亿元，其中国有控股企业利润3669亿元。")
    assert (whole.subject, whole.period) == ("建筑业企业利润", "2024")
    assert part.subject == "建筑业企业利润: 国有控股企业利润"


def test_a_kind_of_company_is_no_entity():
    [claim] = claims("全年发行公司信用类债券14.8万亿元。")
    assert (claim.entity, claim.subject) == (None, "发行公司信用类债券")


def test_what_is_newly_added_is_a_level_and_not_a_change():
    [claim] = claims("全年城镇就业新增21.9万人。")
    assert claim.subject == "城镇就业新增"


def test_a_figure_for_one_place_is_not_taken_for_the_whole():
    assert claims("在“一带一路”沿线24个国家，完成营业额14.2亿美元。")[-1].confidence == "low"
