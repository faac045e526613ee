"""The HTML page, in a real browser."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

import vrnn_jax

HOSTILE = '<img src="x" onerror="window.ran = 1"> </script><script>window.ran = 1</script>'


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic"])


@pytest.fixture
def show(browser, tmp_path):
    def open_page(html, **options):
        (tmp_path / "page.html").write_text(html, encoding="utf-8")
        page = browser.new_page(**options)
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", errors.append)
        page.goto((tmp_path / "page.html").as_uri())
        return page

    requests, errors = [], []
    yield open_page
    assert not errors and all(url.endswith("page.html") for url in requests)


def test_the_partner_lights_on_hover_and_on_focus(show, fast):
    page = show(vrnn_jax.to_html(fast.explain("The shop is cheap", "The store is expensive")))
    lit = page.locator(".chunk.lit > span")
    page.keyboard.press("Tab")
    assert lit.all_inner_texts() == ["The shop", "The store"]
    page.locator("article .OPPO").first.hover()
    assert lit.all_inner_texts() == ["cheap", "expensive"]
    assert page.locator(".grid td").count() == 1 + 9


def test_markup_stays_text(show, fast):
    page = show(
        vrnn_jax.to_html(
            fast.explain_many([{"id": HOSTILE, "a": HOSTILE, "b": "x", "n": HOSTILE}, ("a", "")])
        )
    )
    assert page.evaluate("window.ran") is None and page.locator("img").count() == 0
    assert HOSTILE in page.locator("h2").first.text_content()


def test_a_phone_in_light_and_dark(show, fast):
    html = vrnn_jax.to_html(
        fast.explain(
            "See https://a.example/" + "x" * 90 + " for the full report today", "Read the report"
        )
    )
    inks = set()
    for scheme in ("light", "dark"):
        page = show(html, viewport={"width": 360, "height": 700}, color_scheme=scheme)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        inks.add(page.locator(".summary").evaluate("e => getComputedStyle(e).color"))
    assert len(inks) == 2


def test_a_thousand_pairs_sort_and_filter(show, fast):
    endings = ("open", "closed", "open on Sundays", "a bakery")
    results = list(
        fast.explain_many(
            ("The shop is open", f"The shop is {endings[n % 4]}") for n in range(1000)
        )
    )
    page = show(vrnn_jax.to_html(results))
    page.select_option("[name=sort]", "1")
    shown = page.evaluate(
        "[...document.querySelectorAll('article')].map(e => +e.dataset.similarity)"
    )
    assert shown == sorted(result.similarity for result in results)
    page.select_option("[name=filter]", "OPPO")
    opposite = sum(any(link.type == "OPPO" for link in result.links) for result in results)
    assert 0 < opposite < 1000 and page.locator("article:visible").count() == opposite
    assert page.locator("output").inner_text() == f"{opposite} of 1000 pairs"


def test_two_results_in_one_notebook_do_not_interfere(show, fast):
    cell = fast.explain("The shop is cheap", "The store is expensive")._repr_html_()
    page = show(f'<meta charset="utf-8">{cell}{cell}')
    page.locator("article .OPPO").last.hover()
    assert page.locator(".chunk.lit").count() == 2


def test_a_finding_of_check_shows_its_partner(show, fast):
    source = "It rained all day long. " * 300 + f"The fee is $40 a month. {HOSTILE}"
    page = show(vrnn_jax.to_html(fast.check(source, f"The fee is $90 a month. {HOSTILE}")))
    page.locator(".finding tr[data-link]").first.hover()
    partner = page.locator(".sources .partner.lit")
    assert "$40" in partner.inner_text() and 0 < partner.bounding_box()["y"] < 720
    assert page.evaluate("window.ran") is None and page.locator("img").count() == 0


def test_an_edit_of_diff_shows_its_partner(show, fast):
    result = fast.diff("It costs $5. It is **red**.", f"It costs $6. It is red. {HOSTILE}")
    page = show(vrnn_jax.to_html(result), viewport={"width": 360, "height": 700})
    page.locator(".finding del").first.hover()
    assert page.locator(".finding ins.lit").all_inner_texts() == ["6"]
    assert (
        page.locator(".finding.formatting").count() == 1
        and not page.locator(".finding.formatting").is_visible()
    )
    assert (
        page.evaluate("window.ran") is None
        and page.evaluate("document.documentElement.scrollWidth") <= 360
    )
