"""Invented pages, laid out as sites lay them out."""

import time

STORY = """<p>Harbour Freight Lines said on Tuesday that revenue rose 12% to $4.2 million<sup>1</sup> in 2023, as new
routes along the northern coast brought in customers who had until then sent their goods by road.</p>
<p>The company, which runs a fleet of coastal vessels, said that fuel was cheaper than it had expected, and that it
would use the savings to <a href="/debt">repay the loans</a> with which it bought its newest ships.</p>
<p>Its chief executive told analysts that demand had stayed firm through the winter, and that the board would decide on
a dividend once the refit of the oldest vessels was paid for.</p>"""
TABLE = """<table><thead><tr><th rowspan=2>Segment<th colspan=2>Year ended December 31<tr><th>2023<th>2022</thead>
<tr><td><a href="/bulk">Bulk</a><td>2,900<td>2,650<tr><td>Containers<td>1,300<td>1,100
<tr><td>Total revenue<td>4,200<td>3,750</table>"""
LINKS = "".join(f'<li><a href="/{n}">Rival number {n} posts a loss of ${n}9 million</a></li>' for n in range(1, 7))


def site(content, head=""):
    return f"""<!doctype html><html><head><meta charset="utf-8"><title>Harbour Freight Lines results</title>{head}
<script>var ad = "<p>Revenue was $77 million</p>";</script></head><body>
<div class="cookie-banner"><p>We and our 812 partners use cookies to measure visits.</p><button>Accept</button></div>
<header><a href="/">Coast Daily</a><nav><ul><li><a href="/m">Markets</a><li><a href="/w">World</a></ul></nav></header>
<div class="wrap"><main><article><h1>Harbour Freight Lines results</h1>
<div class="byline"><time>5 March 2024</time></div>
<div class="share"><a href="/f">Share</a> <a href="/p">Print</a></div>{content}
<div class="related"><ul>{LINKS}</ul></div></article>
<div id="comments"><h3>Comments</h3><div class="comment"><p>I heard that revenue was $55 million.</p></div></div></main>
<aside><h3>Most read in 2019</h3><ul>{LINKS}</ul><table><tr><td>Gold<td>2,051.3<tr><td>Oil<td>78.2</table></aside></div>
<footer><p>Copyright Coast Daily. Subscribe for $3 a week. All rights reserved.</p></footer></body></html>"""


ARTICLE = site(f"{STORY}<div class='unit'>(in thousands of dollars)</div><div class='scroll'>{TABLE}</div>")
MOSTLY_TABLE = f"""<title>Harbour Freight Lines</title><div id="menu"><ul>{LINKS}</ul></div>
<form><div class="toolbar"><div><h2>Income statement</h2></div><div><span>In thousands of USD</span></div></div>
<div><a href="?a">Annual</a> <a href="?q">Quarterly</a></div><div>Export</div><div>Chart</div><div>Compare</div>
<div><div>{TABLE}</div></div></form><div class="footer">Data may be delayed. <a href="/t">Terms of use</a></div>"""
CHINESE = """<html><head><meta http-equiv="Content-Type" content="text/html; charset=gb2312">
<title>远山公司2023年经营情况</title></head><body>
<table><tr><td><a href="/">首页</a> <a href="/n">新闻中心</a></td></tr>
<tr><td><div class="left"><ul><li><a href="/1">近水公司亏损99亿元，股价大跌</a><li><a href="/2">招聘启事</a>
</ul></div></td>
<td><div class="title">远山公司2023年经营情况</div>
<div class="info">发布时间：2024-03-05 来源：办公室</div>
<div class="TRS_Editor">
<p>　　2023年，远山公司实现营业收入4.2亿元，比上年增长12.0%。
董事长王𠮷表示，沿海新航线带来了大量新客户，
燃料价格也低于预期，公司将用节省的资金偿还购船贷款。</p>
<p>　　分业务看，散货运输保持平稳增长，集装箱运输增长较快，全年未发生重大安全事故，各项经营指标均完成年度计划。</p>
<p align=center><b>表1 分业务营业收入</b></p><p align=right>单位：万元</p>
<table><tr><td>业务<td>2023年<td>2022年
<tr><td>散货<td>29,000<td>26,500<tr><td>集装箱<td>13,000<td>11,000</table>
<p>注：数据未经审计。</p></div></td></tr></table><div class="foot">版权所有 京ICP备05034670号</div></body></html>"""
SCRIPT_ONLY = """<!doctype html><title>App</title><noscript>You need to enable JavaScript to run this app.</noscript>
<div id="root"></div><script>window.state = {"text": "Revenue was $4.2 million in 2023."}</script>"""


def dripping():
    """A body that comes too slowly to end before any deadline in these tests."""
    for _ in range(3000):
        time.sleep(0.02)
        yield b" "
