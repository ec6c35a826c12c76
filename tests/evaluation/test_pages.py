import polars as pl
from lxml import html

from sortal.reports.figures import Chart
from sortal.reports.pages import Grid, Page, Section
from sortal.theses.charts import bar_chart


def test_users_text_stays_text_in_prose_tables_and_charts():
    typed = r"<b>late</b> $\x$ 遅"
    means = pl.DataFrame({typed: [typed], "series": [typed], "mean": [1234.56], "error": [1.0]})
    blocks = [typed, Grid(typed, means, typed), Chart(typed, bar_chart(means, typed, "series", typed))]
    page = html.fromstring(Page(typed, typed, [Section(typed, blocks)], {typed: typed}).html())
    assert not page.xpath("//b | //script | //link | //img")
    assert page.xpath("//td/text()") == [typed, typed, "1,234.6", "1.0"]
    assert page.xpath("//svg//text/text()").count(typed) == 3
