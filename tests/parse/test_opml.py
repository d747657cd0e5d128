from contextlib import suppress
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reader.errors import Refusal
from reader.parse import opml
from reader.parse.opml import Outline
from reader.text.plain import name

URL = "https://news.example/f"
seeded = settings(derandomize=True, deadline=None, database=None)


def read(body):
    return opml.read(f"<opml><body>{body}</body></opml>".encode())


def test_nested_folders_become_one_name():
    found = read(
        f"""<outline text="Science"><outline text="Empty"/><outline title="Sky">
        <outline text="A" xmlUrl="{URL}"></outline></outline><outline text="B" xmlUrl="{URL}"/></outline>
        <outline xmlUrl="{URL}"/><outline text="D" xmlUrl="{URL}" category="/Sea/Tides,/Other"/>"""
    )
    folders = [("A", "Science / Sky"), ("B", "Science"), ("", ""), ("D", "Sea / Tides")]
    assert [(each.title, each.folder) for each in found] == folders


@pytest.mark.parametrize(
    ("outline", "title"),
    [
        (f'<outline text="Salt & Tide &amp; Caf&eacute;" xmlUrl="{URL}"/>', "Salt & Tide & Café"),
        (f'<outline text="The "Best" News" xmlUrl="{URL}"/>', 'The "Best" News'),
        (f'<outline text="A" description="See <a href="x">this</a><br/>" xmlUrl="{URL}"/>', "A"),
        (f"""<outline text="a > b, xmlUrl='c'" xmlUrl='{URL}' />""", "a > b, xmlUrl='c'"),
        (f'<OUTLINE TEXT = "A\0\n b" XMLURL={URL}>', "A b"),
        (f"<outline text=“A” xmlUrl=“{URL}”/>", "A"),
        (f'<outline type="rss" text="A" url=" {URL} "/>', "A"),
        (f'<!-- <outline xmlUrl="{URL}/off"/> --><outline text="A" xmlUrl="{URL}"/>', "A"),
    ],
)
def test_an_edited_file_costs_no_feed(outline, title):
    assert read(outline * 2) == [Outline(URL, title, "")] * 2


def test_a_bare_ampersand_in_an_address_is_kept():
    assert read(f'<outline xmlUrl="{URL}?a=1&copy=2&amp;reg=3"/>')[0].url == f"{URL}?a=1&copy=2&reg=3"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_in_another_encoding_reads_the_same(encoding):
    outlines = [Outline(URL, "Café — news", "Économie")]
    assert opml.read(opml.write(outlines).encode(encoding)) == outlines


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not an OPML"),
        (b"<html><body>Log in</body></html>", "not an OPML"),
        (b"<opml>" + b"<outline text='a'>" * 51, "nests"),
        (b"<opml>" + b"<outline xmlUrl='a'/>" * 20_001, "20,000"),
        (bytes(opml.MAX_BYTES + 1), "10 MB"),
    ],
    ids=range(5),
)
def test_a_refusal_names_its_cause(data, cause):
    with pytest.raises(Refusal, match=cause):
        opml.read(data)


@seeded
@given(st.text().map(name), st.text().map(name))
def test_what_is_written_is_xml_and_reads_back(title, folder):
    written = opml.write([Outline(URL, title, folder)]).encode()
    assert ElementTree.fromstring(written).tag == "opml"
    assert opml.read(written) == [Outline(URL, title, folder)]


@seeded
@given(st.lists(st.sampled_from(["<outline ", "</outline>", "xmlUrl=", "text=", *"\"'/>&;# x\0", "<!--"])))
def test_no_jumble_of_markup_crashes(pieces):
    with suppress(Refusal):
        assert all(each.title.isprintable() for each in read("".join(pieces)))
