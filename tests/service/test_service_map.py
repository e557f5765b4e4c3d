import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright
from service_support import MARKUP, TOKEN, serving

from rankagg_graph.service.edition import url_name

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
expect.set_options(timeout=120_000)


@pytest.fixture(scope="module")
def browser():
    flags = ["--disable-background-networking", "--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


@contextmanager
def opened(browser, client, network, **options):
    """The page must raise no error, and ask no other server."""
    with browser.new_context(viewport={"width": 900, "height": 700}, **options) as context:
        page, faults = context.new_page(), []
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        own = (client.url, f"blob:{client.url}", "data:")
        context.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page.goto(f"{client.url}/#{network}")
        expect(page.locator("#map")).to_have_attribute("aria-busy", "false")
        yield page
        expect(page.locator("#problem")).to_be_hidden()
        assert not faults


def test_an_operator_logs_in_clicks_a_node_and_fails_it(browser, library):
    login = {"username": "operator", "password": TOKEN}
    with (
        serving(library, token=TOKEN) as client,
        opened(browser, client, "town", http_credentials=login) as page,
    ):
        expect(page.locator("#changes")).to_contain_text("70")
        area = page.locator("#map").bounding_box()
        # The town fills the width, so its last node is at the map's padding.
        page.mouse.click(area["x"] + area["width"] - 50, area["y"] + area["height"] / 2)
        expect(page.locator("#node h3")).to_have_text("Hospital")
        expect(page.locator("#node tr")).to_have_count(2)
        page.get_by_text("All nodes").click()
        page.fill("#search", "PUM")
        expect(page.locator("#list button")).to_have_count(1)
        page.click("#list button")
        page.get_by_text("Fail this node").click()
        expect(page.locator("#failures")).to_contain_text("6 nodes are cut off")
        page.get_by_text("Restore all").click()
        expect(page.locator("#failures")).to_be_hidden()


def test_colours_follow_the_measure_and_an_estimate_says_so(browser, http):
    with opened(browser, http, "yard") as page:
        expect(page.locator("#caveat")).to_contain_text("sample of 128")
        for measure in ("pagerank", "community"):
            before = page.locator("canvas").screenshot()
            with page.expect_response(lambda reply, measure=measure: f"measure={measure}" in reply.url):
                page.select_option("#measure", measure)
            expect(page.locator("#map")).to_have_attribute("aria-busy", "false")
            assert page.locator("canvas").screenshot() != before


def test_another_network_gets_a_layout_and_its_ids_stay_text(browser, http):
    with opened(browser, http, "town") as page:
        page.select_option("#network", url_name("odd / one"))
        expect(page.locator("#drawing")).to_contain_text("layout")
        page.locator("#list button", has_text="onerror").click()
        expect(page.locator("#node h3")).to_have_text(MARKUP)
        assert page.locator("aside img").count() == 0


def test_a_base_map_opens_the_page_to_its_server_only(library):
    with serving(library, basemap='https://tiles.test/{z}/{x}/{y}.png?"', attribution=MARKUP) as client:
        reply = client.get("/", headers={"Accept": "text/html"})
    assert "connect-src 'self' https://tiles.test;" in reply.headers["Content-Security-Policy"]
    assert "<img" not in reply.text
