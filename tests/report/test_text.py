"""Whatever a user writes stays text, in each thing that we write."""

import re
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from verify.report import certificates, html, markdown, suite, terminal

AWKWARD = [
    "<script>alert(1)</script>",
    '"><img src=x onerror=alert(1)>',
    "</title></svg></style><iframe>",
    "[link](http://example.com) ![image](x.png) <http://example.com>",
    "a | b *c* __d__ `e` ``` ~~f~~ &lt; \\",
    "# heading\n\n1. item\n- item\n===\n```",
    "[bold red]markup[/] [/unopened] :smile:",
    "{{ 7 * 7 }} {% raw %} {0} %s",
    "costs $5 or $6",
]
IN_FORMULAS = [
    r"$\text{<script>alert(1)</script>}$",
    r"$\href{javascript:alert(1)}{x} \style{position:fixed}{y} \class{badge}{z}$",
    r"$\text{&#x3C;img src=x&#x3E;} \unicode{x3C}b$",
    "$x` <img src=x> `y$",
    r"$\frac{<b>$",
]


class Parsed(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {(tag, name) for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


def as_html(page):
    return Parsed(html.render(page))


def as_markdown(page):
    return Parsed(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown.render(page)))


@pytest.fixture
def page_saying(report_saying):
    return lambda text: suite.view(certificates.detach(report_saying(text))[0])


@pytest.mark.parametrize("parse", [as_html, as_markdown])
def test_text_adds_no_markup_and_arrives_whole(page_saying, parse):
    plain = parse(page_saying("words"))
    for text in AWKWARD:
        page = parse(page_saying(text))
        assert (page.tags, page.attributes) == (plain.tags, plain.attributes), text
        assert " ".join(page.text.split()).count(" ".join(text.split())) >= 20, text


@pytest.mark.parametrize("parse", [as_html, as_markdown])
def test_a_formula_adds_only_mathematics(page_saying, parse):
    plain = parse(page_saying("$x$"))
    for text in IN_FORMULAS:
        page = parse(page_saying(text))
        assert all(tag.startswith("m") or tag in ("code",) for tag in set(page.tags) - set(plain.tags)), text
        assert page.tags.count("script") == plain.tags.count("script")
        assert not {name for _, name in page.attributes - plain.attributes} & {"href", "style", "class", "src"}, text


@pytest.mark.parametrize("text", AWKWARD)
def test_the_terminal_shows_text_as_it_is(page_saying, text):
    assert " ".join(terminal.render(page_saying(text)).split()).count(" ".join(text.split())) >= 20


@pytest.mark.parametrize("render", [terminal.render, markdown.render, html.render])
def test_control_characters_are_spelt_out(page_saying, render):
    shown = render(page_saying("\x1b[2J\x07\u202e\x00"))
    assert not re.search("[\x1b\x07\u202e\x00]", shown)
    assert "x1b" in shown


@pytest.mark.parametrize("id", ["../../outside", "/etc/passwd", "C:\\x", "..", "δ", "a" * 500])
def test_an_id_cannot_steer_a_file(report_saying, id):
    [file] = certificates.detach(report_saying(id))[1]
    assert re.fullmatch(r"certificates/[a-z0-9][a-z0-9.-]{1,90}\.json", file)
