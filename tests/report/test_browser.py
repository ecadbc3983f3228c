"""The pages in a real browser. `make test-browser` runs these."""

import os
import shutil

import msgspec
import pytest

from verify.report import files, html, suite
from verify.results import SuiteReport

pytestmark = pytest.mark.browser

BROWSERS = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
DESKTOP, PHONE = {"width": 1280, "height": 900}, {"width": 375, "height": 700}
COMMANDS = {
    "activation": "omniverify activation elu --at 1/2,1/4",
    "fit": "omniverify fit {root}/proofs_checks/data/anes96.csv --label y",
    "check": "omniverify check {root}/examples/concentration.py",
}


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    assert path, "no Chromium on the PATH; install one, or set CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    """Open a file. When the test ends, it must have logged nothing and asked for nothing else."""
    context = browser.new_context(offline=True)
    complaints = []

    def visit(path, size=DESKTOP):
        page = context.new_page()
        page.set_viewport_size(size)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.on(
            "request",
            lambda request: request.url.startswith((path.as_uri(), "data:")) or complaints.append(request.url),
        )
        page.goto(path.as_uri())
        page.evaluate("document.fonts.ready")
        return page

    yield visit
    context.close()
    assert complaints == []


@pytest.fixture(scope="module")
def report(root):
    return msgspec.json.decode((root / "reports/report.json").read_bytes(), type=SuiteReport)


@pytest.fixture(scope="module")
def paper(report, tmp_path_factory):
    """The reference run, drawn by today's code."""
    path = tmp_path_factory.mktemp("page") / "report.html"
    path.write_text(html.render(suite.view(report)), encoding="utf-8")
    return path


def unfold(page):
    page.evaluate("for (const each of document.querySelectorAll('details')) each.open = true")


def assert_well_drawn(page):
    unfold(page)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "the page scrolls sideways"
    plots = page.locator("figure svg").evaluate_all("all => all.map(each => each.getBoundingClientRect().width)")
    assert plots and min(plots) > 250
    assert page.locator(".maths code").all_inner_texts() == [], "a formula could not be typeset"
    assert [text for text in page.locator(".maths").all_text_contents() if "\\" in text] == [], "unknown LaTeX"


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_the_paper_is_drawn_in_full(visit, paper, report, size):
    page = visit(paper, size)
    assert_well_drawn(page)
    assert page.locator("article").count() == len(report.claims)
    assert page.locator("figure svg").count() == sum(len(claim.evidence.plots) for claim in report.claims)
    assert page.evaluate("[...document.fonts].map(font => font.status)") == ["loaded"]
    top, bottom = (page.locator("mfrac").first.locator("> *").nth(place).bounding_box() for place in (0, 1))
    assert top["y"] + top["height"] <= bottom["y"], "a fraction is not stacked"


def test_the_first_screen_has_the_answer_the_counts_and_the_findings(visit, paper):
    page = visit(paper)
    for selector in (".banner", ".counts", "section:has(h2:text-is('Findings')) tr:nth-child(7)"):
        box = page.locator(selector).bounding_box()
        assert box["y"] + box["height"] <= DESKTOP["height"], selector


def test_the_filter_shows_one_verdict_and_a_link_still_finds_its_claim(visit, paper, report):
    page = visit(paper)
    derived = [claim for claim in report.claims if (claim.verdict, claim.evidence.basis) == ("proved", "derived")]
    words = {claim.id: "derived" if claim in derived else claim.verdict for claim in report.claims}
    for verdict in ("proved", "derived", "tested", "refuted"):
        page.locator(f"[data-filter={verdict}]").click()
        shown = page.locator("article:visible .id").all_text_contents()
        assert shown == [id for id, word in words.items() if word == verdict]
        assert all(verdict in text for text in page.locator("article:visible .badges").all_inner_texts())
    page.locator("article:visible dd:has(.badge.proved) a").first.click()
    assert page.locator("article:target details[open]").is_visible()
    assert page.locator("article:visible").count() == len(report.claims)


def test_every_link_within_the_page_has_a_target(visit, paper):
    hashes = "[...document.querySelectorAll('a[href^=\"#\"]')].map(link => link.hash.slice(1))"
    assert visit(paper).evaluate(f"{hashes}.filter(id => !document.getElementById(id))") == []


def test_a_print_unfolds_the_evidence_and_folds_it_again(visit, paper):
    page = visit(paper)
    page.evaluate(
        "addEventListener('beforeprint', () => window.left = document.querySelectorAll('details:not([open])').length)"
    )
    assert page.pdf(page_ranges="1").startswith(b"%PDF")
    assert (page.evaluate("window.left"), page.locator("details[open]").count()) == (0, 0)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_other_pages_are_drawn(visit, shell, root, tmp_path, command):
    assert shell(f"{COMMANDS[command].format(root=root)} --out .", tmp_path).code == 0
    for size in (DESKTOP, PHONE):
        assert_well_drawn(visit(tmp_path / "report.html", size))


def test_markup_in_a_title_stays_text(visit, report_saying, tmp_path):
    text = '</title><img src="x" onerror="console.log(1)"><script>console.log(2)</script>'
    files.write_report(tmp_path, report_saying(text), suite.view)
    page = visit(tmp_path / "report.html")
    assert (page.title(), page.locator("h1").inner_text(), page.locator("img").count()) == (text, text, 0)
