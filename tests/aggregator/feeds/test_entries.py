import pytest


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("<![CDATA[It&#8217;s tea &amp; toast]]>", "It’s tea & toast"),
        ("Vec&lt;T&gt; and the &lt;p&gt; tag", "Vec<T> and the <p> tag"),
        ("Vec<T> &amp; 1 < 2", "Vec<T> & 1 < 2"),
        ("&lt;b&gt;Bold&lt;/b&gt;&lt;br&gt;move", "Bold move"),
        ("R&B&nbsp;at&#0;&#xD800; ten&hellip;", "R&B at\ufffd\ufffd ten…"),
        ("Pas\x08ted\x00\n text", "Pasted text"),
        ("ශ්\u200dරී", "ශ්\u200dරී"),
    ],
)
def test_titles_are_plain_text(item, written, title):
    assert item(f"<title>{written}</title>").title == title


@pytest.mark.parametrize(
    ("element", "title"),
    [
        ("<title>Use &lt;b&gt;x&lt;/b&gt;</title>", "Use <b>x</b>"),
        ('<title type="html">&lt;em&gt;On&lt;/em&gt; &amp;lt;video&amp;gt;</title>', "On <video>"),
        ('<title type="xhtml"><x:div><x:i>On</x:i> &lt;video&gt;</x:div></title>', "On <video>"),
        ("<source><title>Else</title></source><title>Own</title><media:title>Clip</media:title>", "Own"),
    ],
)
def test_atom_titles_follow_their_type(entry, element, title):
    assert entry(element).title == title


def test_an_untitled_post_takes_its_opening_words(item):
    assert item(f"<description>{'Rain again. ' * 40}</description>").title == ("Rain again. " * 6) + "Rain…"


def test_an_item_with_nothing_in_it_is_dropped(rss, read):
    assert read(rss("<item/><item><title> </title><guid>7</guid><pubDate>2020-01-02</pubDate></item>")).entries == ()


@pytest.mark.parametrize(
    ("fields", "url"),
    [
        ("<link>\n /a?p=1&copy=2&utm_source=rss\n</link>", "https://hill.example/a?p=1&copy=2"),
        ("<guid>https://hill.example/g</guid>", "https://hill.example/g"),
        ('<guid isPermaLink="false">https://hill.example/g</guid>', ""),
        ("<guid>4711</guid>", ""),
        ("<link>javascript:alert(1)</link>", ""),
        (f"<link>https://hill.example/{'a' * 3000}</link>", ""),
        ("<link>https://proxy.example/1</link><feedburner:origLink>/1</feedburner:origLink>", "https://hill.example/1"),
    ],
)
def test_a_post_has_a_web_address_or_none(item, fields, url):
    assert item(f"<title>T</title>{fields}").url == url


def test_stated_bases_apply_to_links_and_content_but_not_to_ids(atom, read):
    entry = """<entry xml:base="2020/"><id>one</id><link rel="replies" href="c"/><link href="one"/>
        <content type="xhtml" xml:base="media/"><div><script src="x"/><img src="a.jpg"/>Tea</div></content></entry>"""
    (found,) = read(atom(entry, root='xml:base="https://b.example/"')).entries
    assert found.guid == "one"
    assert found.url == "https://b.example/2020/one"
    assert found.text == "Tea"
    assert found.image_url == "https://b.example/2020/media/a.jpg"


def test_the_summary_is_the_excerpt_and_the_content_is_the_text(item):
    found = item("<content:encoded><![CDATA[<p>One</p><p>two</p>]]></content:encoded><description>Short</description>")
    assert found.excerpt == "Short"
    assert found.text == "One two"
    assert found.content_html == "<p>One</p><p>two</p>"


@pytest.mark.parametrize(
    ("written", "html"),
    [
        ("Vec&lt;T&gt;\n\nis next", "<p>Vec&lt;T&gt;</p><p>is next</p>"),
        ("<p>Not <b>escaped</b></p>", "<p>Not <b>escaped</b></p>"),
        ("<![CDATA[&lt;p&gt;Twice&lt;/p&gt;]]>", "<p>Twice</p>"),
        ("It\x92s", "<p>It’s</p>"),
    ],
)
def test_content_is_read_however_it_was_escaped(item, written, html):
    assert item(f"<description>{written}</description>").content_html == html


def test_atom_content_is_literal_only_where_it_says_that_it_is_text(entry):
    assert entry('<content type="text">&lt;b&gt;Tea&lt;/b&gt;</content>').text == "<b>Tea</b>"
    assert entry("<content>&lt;b&gt;Tea&lt;/b&gt;</content>").text == "Tea"


def test_a_huge_inline_image_does_not_push_the_text_out(item):
    assert item(f'<description><img src="data:image/png;base64,{"A" * 2_100_000}"/>Tea</description>').text == "Tea"


def test_a_caption_serves_only_where_there_is_no_content(item):
    caption = "<media:group><media:description>Caption</media:description></media:group>"
    assert item(caption).text == "Caption"
    assert item(caption + "<content:encoded>Post</content:encoded>").excerpt == "Post"


@pytest.mark.parametrize(
    ("fields", "author"),
    [
        ("<author>mala@hill.example (Mala Perera)</author>", "Mala Perera"),
        ("<author>mala@hill.example</author>", ""),
        ("<author><email>mala@hill.example</email><name>Mala</name></author>", "Mala"),
        ("<dc:creator>Mala</dc:creator><dc:creator>Ravi</dc:creator>", "Mala, Ravi"),
    ],
)
def test_authors_are_names_without_email_addresses(item, fields, author):
    assert item(f"<title>T</title>{fields}").author == author


def test_tags_are_distinct_and_bounded(item):
    names = ["Tea", "tea", "x" * 200, *map(str, range(50))]
    tags = item("<title>T</title>" + "".join(f"<category>{name}</category>" for name in names)).tags
    assert tags[:3] == ("Tea", "x" * 99 + "…", "0")
    assert len(tags) == 30


def test_an_edit_time_stands_in_for_a_missing_date(entry):
    updated = "<title>T</title><updated>2021-01-02T00:00:00Z</updated>"
    edited = entry(updated)
    published = entry(updated + "<published>2020-01-02T00:00:00Z</published>")
    assert edited.published_at.year == 2021
    assert edited.date_is_edit_time is True
    assert published.published_at.year == 2020
    assert published.date_is_edit_time is False


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Laptop එකේ battery එක මාරු කළා", "si"),
        ("இன்று மழை", "ta"),
        ("މިއަދު ވާރޭ ވެހުނު", "dv"),
        ("The driver said ආයුබෝවන් and we set off for the coast in the rain.", "en"),
        ("Heute sind wir früh aufgestanden und an den See gefahren.", "de"),
        ("今日は朝から雨が降っています", "ja"),
        ("Photo 12", ""),
    ],
)
def test_language_comes_from_the_text(item, text, language):
    assert item(f"<title>{text}</title>").language == language


@pytest.mark.parametrize(
    "ornament",
    [
        '<img src="/p.gif" width="1" height="1">',
        '<img src="/p.gif" style="width:1px;height:1px">',
        '<img src="https://pixel.stats.example/g.gif">',
        '<img class="wp-smiley" src="/1f600.png">',
        '<img src="/emoji/72x72/1f600.png">',
        '<img src="/avatar/9f2?s=96">',
        '<img src="data:image/gif;base64,AAAA">',
        '<!-- <img src="/old.jpg"> -->',
    ],
)
def test_counters_emoji_and_avatars_are_not_pictures(item, ornament):
    found = item(f'<link>/a/</link><description><![CDATA[{ornament}<img src="b.jpg">]]></description>')
    assert found.image_url == "https://hill.example/a/b.jpg"


@pytest.mark.parametrize(
    ("fields", "name"),
    [
        ('<enclosure url="/a.mp3" type="audio/mpeg"/><enclosure url="/a" type="image/png"/>', "a"),
        ('<media:content url="/s.jpg" width="140"/><media:content url="/l.jpg" width="1200"/>', "l.jpg"),
        ('<media:thumbnail url="/t.jpg"/><description>&lt;img src="/c.jpg"&gt;</description>', "c.jpg"),
        ('<media:group><media:thumbnail url="/t.jpg"/></media:group>', "t.jpg"),
        ('<itunes:image href="/i.jpg"/>', "i.jpg"),
    ],
)
def test_the_best_attached_image_is_chosen(item, fields, name):
    assert item(fields).image_url == f"https://hill.example/{name}"


@pytest.mark.parametrize(
    "ornament",
    [
        'src="/author-avatar.png"',
        'src="/7.jpg" alt="Avatar of the author"',
        'src="/72/1f600.png"',
        'src="/a.gif" alt=":)"',
        'src="/counter.cgi?id=4"',
    ],
)
def test_an_ornament_is_known_by_its_name_or_its_alt_text(item, ornament):
    html = f'<img {ornament}><noscript><img src="/avatar-poster.jpg" width="1200"></noscript>'
    assert item(f"<description><![CDATA[{html}]]></description>").image_url == "https://hill.example/avatar-poster.jpg"


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("Glad &#55357;&#56832;", "Glad 😀"),
        ("&lt;![CDATA[Dawn]]&gt;", "Dawn"),
        ("&lt;span class='a'&gt;Dawn", "Dawn"),
        ("&#8203;", "Rain."),
    ],
)
def test_a_title_loses_what_a_template_left_in_it(item, written, title):
    assert item(f"<title>{written}</title><description>Rain.</description>").title == title


@pytest.mark.parametrize(
    "written",
    [
        "2020-03-02T15:30:00&amp;#43;05:30",
        '&lt;time datetime="2020-03-02T10:00:00Z"&gt;03/02/2020&lt;/time&gt;',
        "2 Mar 2020 10:00 Etc/UTC",
        "2 Mar 2020 02:00 US/Pacific",
    ],
)
def test_a_date_is_read_through_escapes_markup_and_old_zone_names(item, written):
    entry = item(f"<title>A</title><pubDate>{written}</pubDate>")
    assert entry.published_at.isoformat() == "2020-03-02T10:00:00+00:00"
    assert entry.date_is_day is False


@pytest.mark.parametrize(
    "written", ["2020-03-02", "Mon, 02 Mar 2020 00:00:00 +0530", "2020-03-02T00:00:00+05:30", "2020-03-02+05:30"]
)
def test_midnight_in_the_sites_own_zone_is_only_a_day(item, written):
    assert item(f"<title>A</title><pubDate>{written}</pubDate>").date_is_day


def test_a_link_without_its_scheme_and_a_short_title_in_another_script_are_understood(item):
    entry = item("<title>Καλημέρα σε όλους</title><link>hill.example/1</link>")
    assert entry.url == "https://hill.example/1"
    assert entry.language == "el"
