import shutil

import networkx as nx
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright
from support import TOWN, TOWN_NODES, edges, lts_only, town_files

from rankagg_graph.api.evaluation import report

PAINTED = """() => {
  const map = document.getElementById("map");
  const pixels = new Uint32Array(map.getContext("2d").getImageData(0, 0, map.width, map.height).data.buffer);
  return pixels.filter(Boolean).length;
}"""

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser):
    """Open a page offline. It must raise no error and ask for nothing but itself."""
    context, faults = browser.new_context(offline=True), []

    def opened(path):
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
        page.goto(path.as_uri())
        page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        return page

    yield opened
    context.close()
    assert not faults


@pytest.fixture
def show(visit, tmp_path):
    def shown(graph, **options):
        report(graph, tmp_path / "report.html", **options)
        return visit(tmp_path / "report.html")

    return shown


def listed(page):
    return page.locator("#top tbody button").all_inner_texts()


def test_the_town_is_listed_sorted_and_explained(show):
    page = show(TOWN, nodes=TOWN_NODES)
    assert set(listed(page)[:3]) == {"R", "P", "a"}
    expect(page.locator("#chosen")).to_contain_text("100% of demand")
    expect(page.locator("h2")).to_have_count(6)
    expect(page.locator(".notice")).to_have_count(0)
    assert page.locator("img").evaluate("image => image.naturalWidth") > 0

    page.get_by_role("button", name="demand lost").click()
    assert listed(page)[3:5] == ["H", "e"]  # 50 and 60 lie between 10 and 100 as numbers, not as text.
    page.get_by_role("button", name="demand lost").click()
    assert listed(page)[3:5] == ["e", "H"]

    page.get_by_role("button", name="e", exact=True).click()
    expect(page.locator("#chosen")).to_contain_text("60% of demand")


def test_the_map_answers_the_pointer(show):
    nodes = pd.DataFrame({"id": list("abc"), "x": [0, 5, 10], "y": [0, 0, 0], "name": ["West", "Mid", None]})
    page = show(edges("a-b, b-c, x-x"), nodes=nodes)
    expect(page.locator(".map figcaption")).to_contain_text("made up for 1 node")
    expect(page.locator("#why summary").first).to_contain_text("1. b (Mid)")

    page = show(edges("a-b, b-c"), nodes=nodes)
    canvas = page.locator("#map")
    box = canvas.bounding_box()
    west, level = box["x"] + 36, box["y"] + box["height"] / 2
    page.mouse.move(west, level)
    expect(page.locator("#tip")).to_have_text("a (West): rank 2")

    page.mouse.down()
    page.mouse.move(west + 100, level + 50)
    page.mouse.up()
    page.mouse.click(west + 100, level + 50)
    expect(page.locator("#chosen h3")).to_have_text("2. a (West)")


def test_markup_in_names_stays_text(show):
    hostile = ["<script>", "</script><img src=x onerror=alert(1)>", "<!--<script>", '" onclick="x']
    links = pd.DataFrame({"source": hostile, "target": ["hub"] * 3 + [hostile[-1]]})
    column = "<u>$load^$"
    nodes = pd.DataFrame({"id": hostile, "name": hostile[::-1], column: [1, 2, 3, 4]})
    page = show(links, nodes=nodes, measures=["degree", column], title="</title><u>")
    assert sorted(listed(page)) == sorted([*hostile, "hub"])
    assert page.title() == "</title><u>"
    page.fill("#find", hostile[1])
    expect(page.locator("#chosen h3")).to_contain_text(hostile[1])
    assert [page.locator(tag).count() for tag in ("script", "img", "u", "[onclick]")] == [2, 1, 0, 0]


def test_no_other_script_may_run(browser, tmp_path):
    path = tmp_path / "report.html"
    report(nx.empty_graph(1), path, title="kept")
    path.write_text(path.read_text("utf-8") + "<script>document.title = 'changed'</script>", "utf-8")
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto(path.as_uri())
        expect(page.locator("#chosen h3")).to_have_text("1. 0")
        assert page.title() == "kept"


def test_a_large_sampled_network_says_so_and_stays_usable(show):
    page = show(nx.random_labeled_tree(12_000, seed=1), sample=128, measures=["betweenness"])
    expect(page.locator(".notice")).to_contain_text("sample of 128 sources")
    expect(page.locator(".map figcaption")).to_contain_text("A layout, not a map")
    assert page.locator("*").count() < 2_000
    whole = page.evaluate(PAINTED)
    assert whole > 5_000
    page.click("#zoom-out")
    assert 0 < page.evaluate(PAINTED) < whole

    page.fill("#find", "11999")
    expect(page.locator("#chosen h3")).to_contain_text(". 11999")
    page.fill("#find", "absent")
    expect(page.locator("#chosen")).to_have_text("No node has that id or name.")


@lts_only
def test_a_stored_network_shows_its_run(rankagg, server, name, visit, tmp_path):
    town = town_files(tmp_path)
    rankagg("load", "--network", name, *town)
    rankagg("rank", "--network", name)
    assert rankagg.json("evaluate", "--network", name) == rankagg.json("evaluate", *town)

    written = rankagg.json("report", "--network", name, "--top", 3, "-o", tmp_path / "town.html")
    assert (written["nodes"], written["explained"]) == (8, 3)
    page = visit(tmp_path / "town.html")
    assert set(listed(page)) == {"R", "P", "a"}
    expect(page.get_by_role("cell", name="finished", exact=True)).to_be_visible()
