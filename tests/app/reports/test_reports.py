import json
import re
from html.parser import HTMLParser

from markdown_it import MarkdownIt

from formalize.app.reports.formats import FORMATS
from formalize.core.anchor import Difference
from formalize.core.audit import Audit, Definition, Forbidden, Judgement, Step
from formalize.core.node import Policy
from formalize.core.report import Amended, Credit, Report, ReportedGap, Vertex

EVIL = "«<script>x</script> ``` [a](b) <img src=x>\n# h\x1b[2J»"
STEP, DIFFERENCES = Step(EVIL, EVIL, 1), (Difference(EVIL, EVIL, EVIL),)
JUDGEMENT = Judgement(
    STEP,
    EVIL,
    True,
    (EVIL,),
    False,
    EVIL,
    DIFFERENCES,
    (Forbidden(EVIL, (STEP,)),),
    (STEP,),
    (Definition(STEP, EVIL, EVIL),),
    (EVIL,),
)
REPORT = Report(
    Audit(
        Policy(frozenset([EVIL])),
        "4",
        True,
        {EVIL: "0"},
        False,
        True,
        ((EVIL, 1, EVIL),),
        EVIL,
        (JUDGEMENT,),
        (JUDGEMENT,),
        (f"{EVIL}:1",),
        (STEP,),
        (EVIL,),
        EVIL,
        dependencies=((EVIL, EVIL),),
        chosen=(EVIL,),
    ),
    *[EVIL] * 5,
    since=EVIL,
    newly_proved=(EVIL,),
    amendments=(Amended(EVIL, "today", DIFFERENCES),),
    credits=(Credit(EVIL, EVIL, EVIL, 1, 1, 1),),
    gaps=(ReportedGap(EVIL, "source gap", EVIL),),
    graph=(Vertex(EVIL, "theorem", "open", True, ()),),
)


def tags(html):
    found = set()
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: found.add(tag)
    parser.feed(html)
    return found


def test_lean_text_stays_text_in_every_format():
    texts = {name: render(REPORT) for name, render in FORMATS.items()}
    assert not any("\x1b" in text for text in texts.values())
    assert all("FAIL (amended)" in text[:400] for text in texts.values())
    assert json.loads(texts["json"])["targets"][0]["name"] == EVIL
    markdown = MarkdownIt().enable("table").render(texts["md"])
    assert not {"script", "img"} & (tags(texts["html"]) | tags(markdown))
    assert "a" not in tags(markdown)
    assert all(link.startswith("#") for link in re.findall(r'<a href="([^"]*)', texts["html"]))
    assert markdown.count("<h1>") == 1
