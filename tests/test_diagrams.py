"""Finding diagrams, and reading them."""

import json
import zlib
from base64 import b64encode
from io import BytesIO
from urllib.parse import quote
from xml.sax.saxutils import quoteattr

import pytest
from PIL import Image, PngImagePlugin

from app.diagrams.drawings import drawing_text
from app.diagrams.kinds import UnreadableDiagram
from app.diagrams.pictures import fitted
from app.diagrams.places import linked_diagrams
from app.diagrams.svg import BY_POSITION
from app.plans import Document
from app.privacy import PrivacyFilter
from tests.support.diagrams import picture, svg

FLOW = "docs/img/flow.svg"
SPACED = "docs/img/my flow.PNG"
SERVED = "site/static/pics/served.png"
FILES = {FLOW, SPACED, SERVED, "docs/img/seq.puml", "docs/rfc/globex-flow.svg"}


def linked(suffix, text):
    privacy = PrivacyFilter(("Globex",))
    return linked_diagrams(Document.of(f"docs/rfc/a.{suffix}", f"Title\n\n{text}\n", privacy), FILES, privacy)


@pytest.mark.parametrize(
    ("suffix", "text", "path"),
    [
        ("md", '![Flow](../img/flow.svg "The flow")', FLOW),
        ("md", "See [the flow](./../img/flow.svg#page).", FLOW),
        ("md", "[![Flow](../img/flow.svg?raw=true)](https://example.org)", FLOW),
        ("md", "![Flow][f]\n\n[f]: /docs/img/flow.svg", FLOW),
        ("md", "![](../img/my%20flow.PNG)", SPACED),
        ("md", "![](<../img/my flow.PNG>)", SPACED),
        ("md", "![](..\\img\\flow.svg)", FLOW),
        ("md", "| a |\n|---|\n| ![x](../img/flow.svg) |", FLOW),
        ("md", "- Step\n\n    ![x](../img/flow.svg)", FLOW),
        ("md", "<p align=center>\n\n    <IMG width=300\n    SRC='../img/flow.svg'>\n</p>", FLOW),
        ("md", "<img src=../img/flow.svg>", FLOW),
        ("md", '<picture><source srcset="../img/flow.svg 2x"></picture>', FLOW),
        ("md", '<object data="../img/flow.svg"></object>', FLOW),
        ("md", '{{< figure src="/pics/served.png" >}}', SERVED),
        ("md", "![Globex](globex-flow.svg)", "docs/rfc/globex-flow.svg"),
        ("md", "![[flow.svg|300]]", FLOW),
        ("md", "```{figure} ../img/flow.svg\n```", FLOW),
        ("md", "![](https://github.com/acme/shop/blob/feat/x/docs/img/flow.svg?raw=true)", FLOW),
        ("md", "![](https://raw.githubusercontent.com/acme/shop/main/docs/img/flow.svg)", FLOW),
        ("mdx", "import Flow from '@site/static/pics/served.png';", SERVED),
        ("rst", ".. image:: ../img/flow.svg\n   :width: 50%", FLOW),
        ("rst", ".. note::\n\n   .. figure:: /img/flow.*", FLOW),
        ("rst", ".. |flow| image:: ../img/my flow.PNG", SPACED),
        ("rst", ".. uml:: ../img/seq.puml", "docs/img/seq.puml"),
        ("rst", "See `the flow <../img/flow.svg>`_.", FLOW),
        ("adoc", "image::../img/flow.svg[Flow,300]", FLOW),
        ("adoc", ":imagesdir: ../img\n\nSee image:flow.svg[].", FLOW),
        ("adoc", ":pics: ../img\n\nplantuml::{pics}/seq.puml[]", "docs/img/seq.puml"),
        ("adoc", "[plantuml]\n----\ninclude::../img/seq.puml[]\n----", "docs/img/seq.puml"),
    ],
)
def test_g9_the_ways_to_show_a_diagram(suffix, text, path):
    found = linked(suffix, text)
    assert (found.paths, found.elsewhere) == ([path], {})


@pytest.mark.parametrize(
    ("text", "unread"),
    [
        ("```md\n![](../img/flow.svg)\n```", []),
        ("Write `![](logo.png)` to show one.", []),
        ("<!-- ![](../img/flow.svg) -->", []),
        ("[A paper](https://example.org/paper.pdf) and ![CI](https://example.org/ci/badge.svg)", []),
        ('<script src="https://example.org/lib"></script>', []),
        ("![](https://github.com/user-attachments/assets/1?jwt=x)", ["https://github.com/user-attachments/assets/1"]),
        ("![](../../../outside.png)", ["../../../outside.png"]),
        (f"![](data:image/png;base64,{'A' * 200})", ["a picture in docs/rfc/a.md"]),
    ],
)
def test_g9_what_is_no_file_of_the_repository(text, unread):
    found = linked("md", text)
    assert (found.paths, list(found.elsewhere)) == ([], unread)


MODEL = """<mxGraphModel><root><mxCell id="0"/><mxCell id="1" parent="0"/>
<mxCell id="z" value="Zone A" vertex="1" parent="1"/>
<mxCell id="a" value="Refund&lt;br&gt;&lt;b&gt;A&lt;/b&gt;PI" style="html=1" vertex="1" parent="z"/>
<object id="b" label="Bank"><mxCell vertex="1" parent="1"/></object>
<mxCell id="h" value="Old idea" vertex="1" parent="1" visible="0"/>
<mxCell id="e" edge="1" source="a" target="b" parent="1"/><mxCell id="l" value="pays" vertex="1" parent="e"/>
</root></mxGraphModel>"""
PACKED = f"<mxfile><diagram>{b64encode(zlib.compress(quote(MODEL).encode(), wbits=-15)).decode()}</diagram></mxfile>"
DRAWN = "Zone A\nRefund API (in Zone A)\nBank\nRefund API -> Bank: pays"
ENDS = {"startBinding": {"elementId": "a"}, "endBinding": {"elementId": "b"}, "endArrowhead": "arrow"}
ELEMENTS = [
    {"id": "a", "type": "rectangle"},
    {"id": "t", "type": "text", "text": "Café\nAPI", "containerId": "a"},
    {"id": "b", "type": "text", "text": "Bank"},
    {"id": "d", "type": "text", "text": "Old idea", "isDeleted": True},
    {"id": "e", "type": "arrow", **ENDS},
]
SCENE = json.dumps({"elements": ELEMENTS}, ensure_ascii=False)
WRAPPED = json.dumps({"compressed": True, "encoded": zlib.compress(SCENE.encode()).decode("latin-1")})
PAYLOAD = f"<!-- payload-start -->{b64encode(WRAPPED.encode()).decode()}<!-- payload-end -->"
SKETCHED = "Café API\nBank\nCafé API -> Bank"
HTML = '<foreignObject><div xmlns="http://www.w3.org/1999/xhtml">Whole<br/>label</div></foreignObject>'


@pytest.mark.parametrize(
    ("name", "text", "read"),
    [
        ("a.drawio", f"<mxfile><diagram>{MODEL}</diagram></mxfile>", DRAWN),
        ("a.drawio", PACKED, DRAWN),
        ("a.drawio.svg", svg("Cut sh...", attributes=f"content={quoteattr(PACKED)}"), DRAWN),
        ("a.excalidraw", SCENE, SKETCHED),
        ("a.svg", svg("Bank", inside=PAYLOAD), SKETCHED),
        ("a.svg", svg(inside=f"<switch>{HTML}<text>Who...</text></switch>"), "Whole label"),
        ("a.svg", svg('da<tspan fill="red">na</tspan><tspan x="0" dy="9">Lee</tspan>'), "dana Lee"),
        ("a.svg", svg("A", inside='<!-- B --><style>C</style><g display="none"><text>D</text></g>'), "A"),
        ("a.svg", svg(inside='<g class="edge"><title>a&#45;&gt;b</title><text>pays</text></g>'), "a->b: pays"),
        (
            "a.svg",
            svg("API", "Bank", inside='<g transform="translate(90)"><path d="m0 20h-80" marker-end="url(#m)"/></g>'),
            f"API\nBank\n{BY_POSITION}\nBank -> API",
        ),
        (
            "a.svg",
            svg(inside='<g id="e1" data-qualified-name="A"/><g data-entity-1="e1" data-entity-2="B"/>'),
            "A -- B",
        ),
        ("a.svg", f'\n<?xml version="1.0" encoding="UTF-16"?>{svg("Käse")}', "Käse"),
    ],
)
def test_g9_a_drawing_is_its_words_and_arrows(name, text, read):
    assert drawing_text(name, text) == read


@pytest.mark.parametrize(
    ("name", "text", "why"),
    [
        ("a.svg", svg(), "no words"),
        ("a.svg", svg(inside="<g>" * 5000 + "</g>" * 5000), "damaged"),
        ("a.drawio", "<mxfile><diagram>AAAA////</diagram></mxfile>", "damaged"),
        ("a.excalidraw", '{"elements": [1]}', "damaged"),
    ],
    ids=range(4),
)
def test_g9_a_drawing_that_cannot_be_read_says_why(name, text, why):
    with pytest.raises(UnreadableDiagram, match=why):
        drawing_text(name, text)


def test_g9_a_picture_is_scaled_down_on_white_without_its_metadata():
    notes = PngImagePlugin.PngInfo()
    notes.add_text("Author", "dana@tillbrook.io")
    media_type, data = fitted(picture((0, 0, 0, 0), (9000, 90), mode="RGBA", pnginfo=notes))
    sent = Image.open(BytesIO(data))
    assert (media_type, sent.size, sent.getpixel((0, 0)), sent.info) == ("image/png", (2000, 20), (255, 255, 255), {})
    assert fitted(picture(kind="gif"))[0] == "image/png"


@pytest.mark.parametrize(
    ("data", "why"),
    [(picture()[:60], "damaged"), (b"", "damaged"), (picture(0, (7000, 7000), mode="1"), "pixels")],
    ids=range(3),
)
def test_g9_a_picture_that_a_provider_would_refuse_is_not_sent(data, why):
    with pytest.raises(UnreadableDiagram, match=why):
        fitted(data)
