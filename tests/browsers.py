"""What the tests in a browser share."""

from axe_playwright_python.sync_playwright import Axe

HOSTILE = '<img src="x" onerror="window.ran = 1"> </script><script>window.ran = 1</script>'


def assert_accessible(page):
    found = Axe().run(page).response["violations"]
    assert not found, [
        (x["id"], x["nodes"][0]["html"], x["nodes"][0]["failureSummary"]) for x in found
    ]
