"""The app, in a real browser."""

import pytest
from browsers import HOSTILE, assert_accessible
from playwright.sync_api import expect
from servers import long_versions

from vrnn_jax.readers.headers import Options
from vrnn_jax.readers.labelled_tables import read_judgements

expect.set_options(timeout=30_000)


@pytest.fixture
def open_app(browser, server):
    def open_page(job, **options):
        page = browser.new_page(**options)
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", errors.append)
        page.goto(address)
        page.check(f"[value={job}]")
        return page

    address, requests, errors = str(server[1].base_url), [], []
    yield open_page
    assert not errors and all(url.removeprefix("blob:").startswith(address) for url in requests)


@pytest.mark.parametrize("job", ["check", "diff", "mark", "explain"])
@pytest.mark.parametrize(("scheme", "width"), [("light", 1200), ("dark", 320)])
def test_each_example_in_one_click(open_app, job, scheme, width):
    page = open_app(job, color_scheme=scheme, viewport={"width": width, "height": 700})
    page.click("#example")
    expect(page.locator("article").first).to_be_visible()
    page.evaluate("document.querySelectorAll('details').forEach(x => x.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert not any(
        code in page.inner_text("body") for code in ("SPE1", "SPE2", "EQUI", "OPPO", "SIMI")
    )
    assert_accessible(page)


def test_by_keyboard_from_typing_to_a_labelled_table(open_app, tmp_path):
    page = open_app("explain")
    page.focus("[value=explain]")
    for keys, text in ((1, f"- The shop is open {HOSTILE}"), (2, "The shop is shut")):
        for _ in range(keys):
            page.keyboard.press("Tab")
        page.keyboard.insert_text(text)
    page.keyboard.press("Control+Enter")
    expect(page.locator("article")).to_be_focused()
    page.keyboard.press("2")
    expect(page.locator("[aria-pressed=true]")).to_have_text("2different")
    assert page.evaluate("window.ran") is None and page.locator("img").count() == 0
    page.reload()
    expect(page.locator("#b")).to_have_value("The shop is shut")
    expect(page.locator("[aria-pressed=true]")).to_have_count(1)
    with page.expect_download() as download:
        page.click("#save-corrections")
    download.value.save_as(tmp_path / "mine.csv")
    [judgement] = read_judgements(str(tmp_path / "mine.csv"), Options(), "explain")
    assert (judgement.row.a, judgement.label) == (f"- The shop is open {HOSTILE}", "different")


def test_files_errors_and_downloads(open_app):
    page = open_app("diff")

    def choose(field, name, data):
        file = {"name": name, "mimeType": "text/plain", "buffer": data}
        page.set_input_files(f"[data-field={field}] [type=file]", file)

    choose("a", "old.pdf", b"not one")
    page.fill("#b", "The fee is $90.")
    page.click("#run")
    expect(page.locator("#a-error")).to_contain_text("old.pdf")
    dropped = page.evaluate_handle(
        "() => { const x = new DataTransfer(); x.items.add(new File(['The fee is $40.'], 'old.md')); return x }"
    )
    page.dispatch_event("#a", "drop", {"dataTransfer": dropped})
    page.click("#run")
    expect(page.locator(".finding.changed")).to_contain_text("$40")
    with page.expect_download() as download:
        page.click("text=Word, with tracked changes")
    assert download.value.path().read_bytes().startswith(b"PK")


def test_long_work_shows_progress_and_can_be_cancelled(open_app):
    page = open_app("diff")
    for field, text in zip("ab", long_versions(5000), strict=True):
        file = {"name": f"{field}.txt", "mimeType": "text/plain", "buffer": text.encode()}
        page.set_input_files(f"[data-field={field}] [type=file]", file)
    page.click("#run")
    expect(page.locator("#status")).to_contain_text("of 5000")
    page.click("#cancel")
    expect(page.locator("#status")).to_have_text("Cancelled.")
