import base64
import shutil
from xml.etree import ElementTree

import pytest

from lprbench.report.page import render_report
from lprbench.report.page.blocks import Page, Section
from lprbench.report.page.html import to_html
from lprbench.report.table import Number, Table
from tests.report.page.devices import AWKWARD, device

playwright = pytest.importorskip("playwright.sync_api")
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="no chromium on PATH")

OFFLINE = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]
SHOWN = [name.replace("\a", " ") for name in AWKWARD]


@pytest.fixture(scope="module")
def open_page(tmp_path_factory):
    """In the end, no page may have asked for anything or logged anything."""
    events = []
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)

        def open_(html):
            file = tmp_path_factory.mktemp("page") / "page.html"
            file.write_text(html, encoding="utf-8")
            tab = browser.new_page()
            tab.on("console", lambda message: events.append(message.text))
            tab.on("pageerror", lambda error: events.append(error))
            tab.on("request", lambda request: events.append(request.url))
            tab.goto(file.as_uri())
            events.remove(file.as_uri())
            return tab

        yield open_
    assert not events


@pytest.fixture(scope="module")
def tab(open_page):
    result = device(AWKWARD, plates=80, dataset="</script><b>", platform={"name": "<b>$x$"})
    result.datasets[0].plates["test"].truths[0] = "<B>"
    return open_page(render_report({"</title><b>": result}, published=True, plates=True))


def test_the_page_opens_with_the_recommendation_and_all_its_charts_load(tab):
    assert tab.locator("main h2").first.inner_text() == "What to deploy"
    widths = tab.eval_on_selector_all("img", "all => all.map(each => each.naturalWidth)")
    assert len(widths) == 6 and min(widths) > 500
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")
    policy = tab.get_attribute("meta[http-equiv=Content-Security-Policy]", "content")
    assert policy.startswith("default-src 'none';")


def test_names_stay_text_in_the_page_and_its_charts(tab):
    assert tab.title().endswith("</title><b>")
    assert set(SHOWN) <= {text.removesuffix("\n") for text in tab.locator("td").all_text_contents()}
    assert "<B>" in tab.locator("samp").all_text_contents()
    assert tab.locator("script").count() == 1 and not tab.locator("td *, samp b, h1 *").count()
    for chart in tab.locator("img").all():
        svg = base64.b64decode(chart.get_attribute("src").partition(",")[2])
        assert set(SHOWN) <= set(ElementTree.fromstring(svg).itertext())


def test_a_pointer_on_a_point_of_the_frontier_shows_its_details(tab):
    chart = tab.locator("#frontier img")
    spots = chart.evaluate("chart => JSON.parse(chart.dataset.spots)")
    x, y, lines = next(spot for spot in spots if spot[2][0].startswith("</script> on"))
    box = chart.bounding_box()
    place = {"x": x * box["width"], "y": y * box["height"]}
    # This scrolls, and a scroll's event, which hides the details, comes only with the next frame.
    chart.hover(position=place)
    tab.evaluate("new Promise(requestAnimationFrame)")
    chart.hover(position=place)
    playwright.expect(tab.locator("#details div")).to_have_text(lines)
    assert tab.is_visible("#details") and lines[1].endswith("FPS, measured")
    chart.hover(position={"x": 2, "y": 2})
    playwright.expect(tab.locator("#details")).to_be_hidden()


def test_a_long_table_starts_folded_unless_it_opens_the_page(open_page):
    sections = [Section(key, key, [Table("T", ["N"], [["x"]] * 25)], "") for key in "ab"]
    tab = open_page(to_html(Page("", [], "", False, sections, "")))
    assert tab.is_visible("#a table") and not tab.is_visible("#b table")


def test_columns_sort_by_their_figures_with_empty_cells_last(open_page):
    rows = [
        ["m10", Number("1.2 GB", 1.2e9), "-0.5 to 2", Number("9.5%", 0.095)],
        ["m9", Number("-", None), "-10.25 to 3", "50.0% folded"],
        ["m1", Number("900 MB", 9e8), "1,000 to 2,000", Number("100.0%", 1)],
        ["m2", Number("85 kB", 85e3), "", "failed"],
    ]
    section = Section("s", "S", [Table("T", ["Name", "Size", "Range", "Rate"], rows)], "")
    tab = open_page(to_html(Page("", [], "", False, [section], "")))

    def after_a_click_on(column):
        tab.get_by_role("button", name=column).click()
        return " ".join(tab.locator("td:first-child").all_inner_texts())

    assert after_a_click_on("Size") == "m2 m1 m10 m9"
    assert after_a_click_on("Size") == "m10 m1 m2 m9"
    assert after_a_click_on("Range") == "m9 m10 m1 m2"
    assert after_a_click_on("Rate") == "m10 m9 m1 m2"
    assert after_a_click_on("Name") == "m1 m2 m9 m10"
