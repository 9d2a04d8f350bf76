from html import escape

import pytest

URL = "https://hill.example/night-bus"
PROSE = "We left the depot at ten."
P = f"<p>{PROSE}</p>"
PICTURE = '<img src="/a.jpg" alt="The depot, at night.">'


@pytest.fixture
def post(item):
    def read(summary, content="", link=URL, title="Night bus"):
        texts = f"<description>{escape(summary)}</description><content:encoded>{escape(content)}</content:encoded>"
        return item(f"<title>{title}</title><link>{link}</link>{texts}")

    return read


@pytest.mark.parametrize(
    "html",
    [
        f"<figure>{PICTURE}<figcaption>Foto: A. Person.</figcaption></figure>{P}",
        f'<div class="wp-caption">{PICTURE}<p class="wp-caption-text">The depot. By night.</p></div>{P}',
        f'<table class="tr-caption-container"><tr><td>{PICTURE}<tr><td class="tr-caption">A bus.</table>{PROSE}',
        f"<p>{PICTURE}</p><p><em>ඡායාරූපය: අනුර.</em></p>{P}",
        f'{PICTURE}<p>Photo by <a href="//x.example">A. Person</a> on Stocksite</p>{P}',
        f"{PICTURE}<p>The depot, at night.</p>{P}",
        f"<video src=/a.mp4>Ihr Browser kann das nicht.</video><audio>No.</audio>{P}",
        f'<iframe src="/v"></iframe><svg><title>A map</title></svg>{P}',
        f"<h1>Night Bus</h1><header>By Ann</header><h2>Introduction</h2>{P}<pre>x = 1</pre>",
        f'<p>Posted on <time>2 March</time> by Ann</p><ul><li><a href="#a">One</a><li><a href="#b">Two</a></ul>{P}',
        f'<p>https://x.example/a</p><p>* * *</p>{P}<p><a href="/c">3 comments</a></p>',
        f'{PROSE} <a href="{URL}?utm_source=rss#more-1">続きを読む</a>',
        f'{PROSE} <a class="read-more" href="/elsewhere">Lue lisää</a>',
        f'{P}<p>Der Beitrag <a href="{URL}/">Night bus</a> erschien zuerst auf <a href="/">Hill notes</a>.</p>',
        f'{PROSE} The post <a href="//counter.example/1">Night bus</a> appeared first on <a href="/">H</a>.',
        f"{P}<p>L’article Night bus est apparu en premier sur Hill notes.</p>",
        f'▷<a href="{URL}">직접 가서 보기</a>◁<br>{PROSE}<p><a href="{URL}">Read more of this story</a> at Hill.</p>',
        '<p>We left<sup><a href="#n">[1]</a></sup> the <ruby>depot<rp>(</rp><rt>dee-po</rt></ruby> at ten.</p>',
    ],
)
def test_an_excerpt_is_the_authors_prose_alone(post, html):
    assert post(html).excerpt == PROSE


@pytest.mark.parametrize(
    ("html", "excerpt"),
    [
        (
            f"{PICTURE}<p>The rain has gone<br>and left the hills<br>to us</p>",
            "The rain has gone and left the hills to us",
        ),
        (f"{PICTURE}<p>Dear all,</p>{P}", f"Dear all, {PROSE}"),
        (f"{PICTURE}<p>Seen from the train</p>", "Seen from the train"),
        ("<h2>Only a heading</h2>", "Only a heading"),
        (f"{P}<p>Night bus fares have gone up.</p>", f"{PROSE} Night bus fares have gone up."),
        ("<p>We left the depot at [&hellip;]</p>", "We left the depot at…"),
        (f'We left the depot &hellip; <a href="{URL}">Läs vidare</a>', "We left the depot …"),
        (f"<figure>{PICTURE}<figcaption>Photo by A.</figcaption></figure>", ""),
    ],
)
def test_prose_that_looks_like_something_else_stays(post, html, excerpt):
    assert post(html).excerpt == excerpt


def test_a_link_blogs_link_is_part_of_its_prose(post):
    link = "https://news.example/1"
    assert (
        post(f'<p>I liked <a href="{link}">this piece</a> a lot.</p>', link=link).excerpt == "I liked this piece a lot."
    )


@pytest.mark.parametrize(
    "summary", ["...", "[…]", "Night bus", f"Photo by A. Person on Stocksite {PROSE}", f'<a href="{URL}">More</a>']
)
def test_the_content_stands_in_for_a_summary_that_is_no_use(post, summary):
    assert (
        post(summary, f"<figure><figcaption>Photo by A. Person on Stocksite</figcaption></figure>{P}").excerpt == PROSE
    )


def test_a_summary_that_its_author_wrote_comes_first(post):
    assert post("A ride.", P).excerpt == "A ride."
    assert post(PROSE, f"{P}<p>It rained.</p>").excerpt == PROSE


def test_a_long_excerpt_fills_its_room_in_any_script(post):
    excerpt = post("<p>මේ වැසි කාලයයි.</p>" * 60).excerpt
    assert excerpt.endswith("…")
    assert len(excerpt) > 400


def test_what_stands_behind_a_content_warning_stays_behind_it(post):
    entry = post(f"<p><strong>Inhaltswarnung:</strong> Ende</p><hr><p>The butler.</p>{PICTURE}", title="")
    assert entry.title == "Inhaltswarnung: Ende"
    assert entry.excerpt == "Inhaltswarnung: Ende"
    assert entry.image_url == ""
    assert entry.content_html.startswith("<details><summary>Inhaltswarnung: Ende</summary><p>The butler.</p>")


@pytest.mark.parametrize(
    "buttons",
    [
        '<img src="/i/twitter_icon_large.png">',
        '<a href="https://social.example/sharer.php?u=1"><img src="/i/f.png"></a>',
        '<a href="/c?1"><img src="/i/stumble.gif"></a> <a href="/c?2"><img src="/i/facebook.gif"></a>',
    ],
)
def test_a_button_is_not_a_posts_picture(post, buttons):
    assert post(f'{buttons}{P}<img src="/facebook-office.jpg">').image_url == "https://hill.example/facebook-office.jpg"


@pytest.mark.parametrize("template", ["{0} {1}", "{1} {0}"])
def test_hidden_text_does_not_come_back_through_a_summary_that_was_made_from_the_content(post, template):
    content = template.format('<div style="display:none">cheap pills <a href="/x">order</a></div>', P)
    assert post(template.format("cheap pills order", PROSE), content).excerpt == PROSE
