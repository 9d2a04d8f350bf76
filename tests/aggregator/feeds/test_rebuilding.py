"""What only the blog's styles and scripts made a browser show, or hide, is written out in the post's HTML."""

import time

import pytest

from aggregator.feeds.html.content import read_content

SITE = "https://hill.example"
MONO = "font-family: Menlo, monospace; white-space: pre-wrap"


def rebuilt(html):
    """Returns the safe HTML without what is the same in every test: the site, spans and added attributes."""
    safe = read_content(html, f"{SITE}/", f"{SITE}/1").safe_html(f"{SITE}/")
    for noise in (' rel="nofollow noopener noreferrer"', ' referrerpolicy="no-referrer"', SITE, "<span>", "</span>"):
        safe = safe.replace(noise, "")
    return safe


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<img class="wp-smiley" src="/a.png" alt="🎉">', "🎉"),
        ('<img src="/images/emoji.php/v9/t1/16/a.png" alt="👩🏽‍🌾">', "👩🏽‍🌾"),
        ('<img src="/72x72/1f1f1-1f1f0.png" alt="🇱🇰">', "🇱🇰"),
        ('<img class="emoji" src="/unicode/1f389.png?v8" alt=":tada:">', "🎉"),
        ('<img src="/smilies/icon_wink.gif" alt=";)">', ";)"),
        ('<img class="emojione" src="/cat.png" alt=":cat:">', '<img src="/cat.png" alt=":cat:" height="20">'),
        ('<img src="/party.jpg" alt="🎉">', '<img src="/party.jpg" alt="🎉">'),
        ('<img src="/emoji/1f389.png" width="512">', '<img src="/emoji/1f389.png" width="512">'),
    ],
)
def test_an_emoji_is_text_again(html, expected):
    assert rebuilt(html) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<span style="FONT-WEIGHT: 600; font-style: italic">a</span>', "<b><i>a</i></b>"),
        ('<span style="font: italic bold 12px Arial">a</span>', "<b><i>a</i></b>"),
        ('<span style="text-decoration-line: underline line-through">a</span>', "<s><u>a</u></s>"),
        ('x<span style="vertical-align: super">2</span>', "x<sup>2</sup>"),
        (
            '<div style="font-weight: bold"><p>a</p><p style="font-weight: 400">b</p></div>',
            "<div><p><b>a</b></p><p>b</p></div>",
        ),
        ('<b style="font-weight: normal">a<span style="font-weight: 700">b</span></b>', "a<b>b</b>"),
        ('<em>a<span style="font-style: normal">b</span></em>', "<i>a</i>b"),
        ('<u>a<span style="text-decoration: none">b</span></u>', "<u>ab</u>"),
        ('<h2><span style="font-weight: bold">a</span></h2>', "<h2>a</h2>"),
        ('<a href="/a"><span style="text-decoration: underline">a</span></a>', '<a href="/a">a</a>'),
        ('<pre><span style="font-weight: bold">if</span></pre>', "<pre>if</pre>"),
    ],
)
def test_emphasis_follows_the_styles(html, expected):
    assert rebuilt(html) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<div style="white-space: pre"><div>a</div><br><div>  b</div></div>', "<pre>a\n<br>  b</pre>"),
        (f'<p style="{MONO}">a</p> <p style="{MONO}">  b</p>', "<pre>a\n  b</pre>"),
        (f'<span style="{MONO}">a\n  b</span>', "<pre>a\n  b</pre>"),
        (f'<p><span style="{MONO}">  b</span></p>', "<p>&nbsp;&nbsp;b</p>"),
        ('<p style="white-space: pre-wrap">Rain.  Wind.\nSun.</p>', "<p>Rain.  Wind.<br>Sun.</p>"),
        ('<p style="white-space: nowrap">a\nb</p>', "<p>a\nb</p>"),
        ('<div class="cm-content"><div class="cm-line">a</div><div class="cm-line"> b</div></div>', "<pre>a\n b</pre>"),
        (
            '<pre><span class="line">a</span><span class="line"></span><span class="line">b</span></pre>',
            "<pre>a\n\nb</pre>",
        ),
        ("<pre><span data-line>a</span>\n<span data-line>b</span></pre>", "<pre>a\nb</pre>"),
        ('<pre><span class="line"><span>a\n</span></span><span class="line">b</span></pre>', "<pre>a\nb</pre>"),
        ('<pre><div class="token-line">a<br></div><div class="token-line">b</div></pre>', "<pre>a<br>b</pre>"),
        ('<pre><span class="comment line">//</span><span>a</span></pre>', "<pre>//a</pre>"),
        ('<pre><div aria-hidden="true">17</div>a</pre>', "<pre>a</pre>"),
    ],
)
def test_lines_and_indentation_survive(html, expected):
    assert rebuilt(html) == expected


@pytest.mark.parametrize(
    ("before", "address", "after"),
    [
        ("See ", "https://a.example/b?c=1&amp;d=2", "."),
        ("(", "https://a.example/Tea_(drink)", "), and"),
        ("[a](", "https://a.example/b", ")"),
        ("“", "https://a.example/තේ", "”"),
        ("见", "https://a.example/b", "查询。"),
    ],
)
def test_a_bare_address_is_a_link(before, address, after):
    assert rebuilt(before + address + after) == f'{before}<a href="{address}">{address}</a>{after}'


@pytest.mark.parametrize(
    "html",
    [
        "<code>https://a.example/</code>",
        '<a href="/a"><b>https://a.example/</b></a>',
        "http://localhost:8000/ or https://a.example/cut-sho… or ann@www.a.example",
        "<p>He [sic] said so [1]. [rant]No![/rant] Use the [gallery] or [vc_row] shortcode, or a[i_max].</p>",
        "<p>Take grid[x_pos][y_pos], or <i>zones</i>[us_east].</p>",
        '<p>[gallery ids="1,2"] shows two pictures.</p>',
        '<pre>[vc_row][caption id="1"]a[/caption][/vc_row]</pre>',
        '<h2>C# <a href="https://a.example/#b">in depth</a><a href="/notes#n">*</a></h2>',
    ],
)
def test_what_only_looks_like_furniture_stays(html):
    assert rebuilt(html) == html


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p>[vc_row][vc_column width=”1/2″]</p><p>Open [sic].</p><p>[/vc_column][/vc_row]</p>", "<p>Open [sic].</p>"),
        ('Open[et_pb_divider height="2" /]', "Open"),
        ("[fusion_builder_row][fusion_text]Open […]", "Open […]"),
        ("[vc_raw_html]JTNDcCUzRQ==[/vc_raw_html]Open", "Open"),
        ('<p>[contact-form-7 id="4"]</p>Open', "Open"),
        ('[gallery ids="1,2"]Open', "Open"),
        ("[dropcap]O[/dropcap]pen", "Open"),
        ("[section][row]Open[/row][/section]", "Open"),
        ("&#x5B;vc_row&#x5D;Open", "Open"),
        (
            '[caption id="a"]<img src="/a.jpg"> The <i>old</i> well[/caption]Open',
            '<figure><img src="/a.jpg"><figcaption> The <i>old</i> well</figcaption></figure>Open',
        ),
    ],
)
def test_shortcodes_are_removed(html, expected):
    assert rebuilt(html) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<pre>a</pre><button>Copy</button><span class="copy-button">Copy</span>', "<pre>a</pre>"),
        ("<form><label>Email</label><input><button>Join</button></form>", ""),
        (
            '<div class="player"><audio src="/a"></audio>Dawn<p class="player-time">0:00 / 9:10</p></div>',
            '<div><audio src="/a" controls=""></audio>Dawn</div>',
        ),
        ("Press <button>Save</button> now.", "Press Save now."),
        ("<li>Press <button>Save</button></li>", "<li>Press Save</li>"),
        ('<div class="copy">We open at six.</div>', "<div>We open at six.</div>"),
        ('<div class="copy">Copy</div> <pre>a</pre>', "<pre>a</pre>"),
        ('<a role="button" href="/a">Download</a><a role="button" href="#">Share</a>', '<a href="/a">Download</a>'),
        ('<button><a href="/a">Download</a></button>', '<a href="/a">Download</a>'),
        ('<li><div class="checkbox checkbox-on"></div> a</li>', "<li>☑ a</li>"),
        ('<h2>a<span class="anchor">¶</span></h2>', "<h2>a</h2>"),
        ('<h2>a<a href="#a"><i class="material-icons">link</i></a></h2>', "<h2>a</h2>"),
        ('<a href="/a"><button>Download</button></a>', '<a href="/a">Download</a>'),
        ('<button><img src="/a.jpg"></button>', '<img src="/a.jpg">'),
        ('<li><input type="checkbox" checked> a</li><li><input type="checkbox">b</li>', "<li>☑ a</li><li>☐ b</li>"),
        ('<label><input type="checkbox" id="a"> a</label>', "☐ a"),
        ('<li data-checked="true"><p>a</p></li>', "<li><p>☑ a</p></li>"),
        ('a<input type="checkbox" id="note" class="margin-toggle">', "a"),
        *((f'<h2>a<a href="#a">{mark}</a></h2>', "<h2>a</h2>") for mark in ("¶", " # ", "§", "🔗", "<svg></svg>")),
        ('<h2>a</h2><a class="anchor" href="#a">Permalink</a>', "<h2>a</h2>"),
    ],
)
def test_controls_leave_only_what_they_mean(html, expected):
    assert rebuilt(html) == expected


def test_a_table_about_players_is_no_player():
    assert "12:30" in rebuilt('<video src="/a"></video><table class="players"><td class="time">12:30</table>')


def test_a_blank_poster_gives_way_to_the_picture_behind_it():
    assert 'poster="/a.jpg"' in rebuilt('<video src="/a" poster="/spacer.png" style="background: url(/a.jpg)">')


def test_an_address_that_is_written_with_references_is_a_link():
    assert 'href="https://a.example/"' in rebuilt("https:&#x2F;&#x2F;a.example&#x2F;")


def test_a_formula_may_have_a_prefix():
    assert rebuilt("<mml:math><mml:mi>a</mml:mi></mml:math>") == "<math><mi>a</mi></math>"


@pytest.mark.parametrize(
    ("wrapper", "child"),
    [
        (f'<div style="{"a:b;" * 50_000}">', '<p style="white-space: pre-wrap">a</p>'),
        (f'<div class="{"a " * 100_000}">', "<pre>a</pre>"),
        (f'<math mathvariant="{"a" * 1_500_000}">', "<mi>a</mi>" * 2),
    ],
    ids=["style", "class", "mathvariant"],
)
def test_a_huge_attribute_is_not_read_again_for_each_child(wrapper, child):
    start = time.process_time()
    rebuilt(wrapper + child * 2000)
    assert time.process_time() - start < 1


def test_endless_spaces_are_not_spelt_out():
    assert "&nbsp;" not in rebuilt(f'<p style="white-space: pre-wrap">a{" " * 10_000}b</p>')


def test_a_table_of_contents_still_leads_to_a_heading_whose_mark_had_its_id():
    html = rebuilt('<a href="#a">Go</a><h2><a id="a" href="#a">#</a>Tools</h2>')
    assert 'id="post-' in html.partition("<h2>")[2]


@pytest.mark.parametrize(
    "html",
    [
        '<img src="/ajax-loader.gif" data-echo="/a.jpg">',
        '<img src="data:," nitro-lazy-src="/a.jpg" data-thumb="/small.jpg">',
        '<img src="/blurred.jpg" class="lazy" data-full-src="/a.jpg">',
        '<img src="/a.jpg" data-orig-file="/huge.jpg">',
        '<img src="data:," alt=""><noscript><img src="/a.jpg"></noscript>',
        '<img src="/wait.gif" data-lazyload="/a.jpg">',
        '<noscript>&lt;img src="/a.jpg"&gt;</noscript>',
        '<img src="/a.jpg?blur=20"><noscript><img src="/a.jpg"></noscript>',
        '<noscript><img src="/a.jpg"></noscript><img src="data:," data-src="/a.jpg">',
        '<img src="/a.jpg"><noscript>Switch scripts on.<img src="/hit" width="1" height="1"></noscript>',
    ],
)
def test_a_lazily_loaded_picture_is_shown_once(html):
    assert rebuilt(html) == '<img src="/a.jpg">'


def test_a_tracking_pixel_that_is_written_as_text_in_a_noscript_is_dropped():
    assert rebuilt('<p>Hi</p><noscript>&lt;img src="/hit" width="1" height="1"&gt;</noscript>') == "<p>Hi</p>"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<iframe src=""><a href="/gist">a</a></iframe>', '<a href="/gist" data-embed="frame">/gist</a>'),
        ('<iframe src="about:blank" data-src-cmplz="/v"></iframe>', '<a href="/v" data-embed="frame">/v</a>'),
        ('<oembed url="/v"></oembed>', '<a href="/v" data-embed="frame">/v</a>'),
        ('<img alt="Sales" src="data:image/png;base64,AAAA">', '<a href="/1" data-embed="drawing">Sales</a>'),
    ],
)
def test_what_has_no_address_leaves_a_link(html, expected):
    assert rebuilt(html) == expected


@pytest.mark.parametrize(
    ("formula", "core"),
    [
        (
            "<mfenced><mi>a</mi><mi>b</mi></mfenced>",
            "<mrow><mo>(</mo><mi>a</mi><mo>,</mo><mi>b</mi><mo>)</mo></mrow>",
        ),
        (
            '<mfenced open="{" close="" separators=""><mi>a</mi><mi>b</mi></mfenced>',
            "<mrow><mo>{</mo><mi>a</mi><mi>b</mi></mrow>",
        ),
        ('<mi mathvariant="double-struck">RA1</mi><mi mathvariant="fraktur">Cg</mi>', "<mi>ℝ𝔸𝟙</mi><mi>ℭ𝔤</mi>"),
        (
            '<mrow mathvariant="bold"><mi>α</mi><mi mathvariant="normal">d</mi></mrow>',
            '<mrow><mi>𝛂</mi><mi mathvariant="normal">d</mi></mrow>',
        ),
        ('<menclose notation="radical"><mi>a</mi></menclose>', "<msqrt><mi>a</mi></msqrt>"),
        ('<menclose notation="updiagonalstrike"><mi>a</mi></menclose>', "<mrow><mi>a\u0338</mi></mrow>"),
        ("<maction><mi>a</mi><mtext>tip</mtext></maction>", "<mrow><mi>a</mi></mrow>"),
        ("<mlabeledtr><mtd>1</mtd><mtd>a</mtd></mlabeledtr>", "<mtr><mtd>a</mtd><mtd>1</mtd></mtr>"),
    ],
)
def test_a_formula_is_written_as_browsers_can_draw_it(formula, core):
    assert rebuilt(f"<math>{formula}</math>") == f"<math>{core}</math>"
