from dataclasses import replace

import pytest

from aggregator.rules.blogrolls.opml import write_opml
from aggregator.rules.blogrolls.parsing import read_list
from aggregator.rules.blogrolls.results import BlogList, ListedBlog, ListError

OPML = """<opml version="2.0"><body>
<outline text="Lanka"><outline text="Food">
<outline text="Rice & "curry"" description="<b>hot</b>" xmlUrl="https://a.example/?a=1&copy=2" htmlUrl="https://a.example/"/>
</outline></outline>
<outline title='Tea'><outline xmlurl='https://a.example/?a=1&amp;copy=2'></outline></outline>
<outline text="Just a note"/>
<outline text="Old" xmlUrl="ftp://b.example/"/>
<outline text="සිංහල" xmlUrl="c.example/rss"/>
</body></opml>"""


def test_sloppy_opml_is_read_whole():
    found = read_list(OPML.encode())
    assert found.blogs == (
        ListedBlog(
            "https://a.example/?a=1&copy=2", 'Rice & "curry"', "https://a.example/", ("Lanka", "Food", "Tea"), "hot"
        ),
        ListedBlog("https://c.example/rss", "සිංහල"),
    )
    assert [skipped.where for skipped in found.skipped] == ["line 6", "line 7"]


def test_cut_off_opml_is_reported_and_its_half_address_left_out():
    found = read_list(OPML[: OPML.index("/rss")].encode())
    assert len(found.blogs) == 1
    assert "cut off" in found.skipped[-1].reason


def test_written_opml_reads_back_the_same():
    listed = [replace(blog, description="") for blog in read_list(OPML.encode()).blogs]
    blogs = (*listed, ListedBlog("https://d.example/", groups=("<Q&A>",)))
    assert read_list(write_opml(blogs, "Ours")) == BlogList(blogs)
    assert read_list(write_opml([], "Ours")) == BlogList()


def test_a_planet_configuration_gives_its_feeds():
    found = read_list(
        b"[Planet]\nname = Ours\ntemplate_files = a.tmpl\n  b.tmpl\n[a.tmpl]\ndays = 2\n"
        b"[https://a.example/?t[]=1]\nname = '100% Tea'\n# [https://off.example/]\n[https://b.example/\nname = Broken\n"
    )
    assert found.blogs == (ListedBlog("https://a.example/?t[]=1", "100% Tea"),)
    assert [skipped.where for skipped in found.skipped] == ["line 10"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lines_are_read_as_people_save_them(encoding):
    lines = "# ours\r\n a.example/rss \r\n\r\nMy blogs\r\n- http://b.example/ # Ravi\r\nhttps://a.example/rss"
    found = read_list(lines.encode(encoding))
    assert [blog.feed_url for blog in found.blogs] == ["https://a.example/rss", "http://b.example/"]
    assert [skipped.where for skipped in found.skipped] == ["line 4", "line 6"]


@pytest.mark.parametrize("data", [b"", b"Dear Mala,\nhello", b"<rss><channel/></rss>", b"\x89PNG\0\0", b'{"a": 1}'])
def test_another_kind_of_file_is_refused(data):
    with pytest.raises(ListError, match="not a list"):
        read_list(data)


def test_a_list_over_the_limit_is_refused():
    with pytest.raises(ListError, match="200 MB"):
        read_list(bytes(200_000_001))


@pytest.mark.parametrize(("lines", "cause"), [(10_002, "Over 10,000 of its entries"), (2_000_001, "2,000,000 lines")])
def test_a_long_file_of_something_else_is_refused(lines, cause):
    with pytest.raises(ListError, match=cause):
        read_list(b"a.example\n" + b"words\n" * lines)
