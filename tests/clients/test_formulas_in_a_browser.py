"""Reads posts with formulas on a phone, on the site and on the static pages."""

from mimetypes import guess_type

from playwright.sync_api import expect

from tests.support.browsing import hosts, serious_faults
from tests.support.commands import command
from tests.support.formulas import TEXTS_AND_FORMULAS
from tests.support.sites import Reply, item

LONG = " + ".join(f"a_{{{n}}}" for n in range(30))
TEXT = rf"""<p hidden>$\newcommand{{\half}}[1]{{\frac{{#1}}{{2}}}}$</p>
<p title="split">Take $a<em>1$ and $b</em>2$ for $5 and $10, but not <code>$x$</code> or $\wrong{{x}}$.</p>
<p title="macro">\(\half{{\color{{black}} y}}\)</p>
<p title="rows">\begin{{align}} a &amp;= 1 \<br>b &amp;= 2 \label{{view}} \end{{align}} See \(\eqref{{view}}\).</p>
<p title="wrapped">${LONG}$</p>
<p title="scrolled">$${LONG}$$</p>
<p title="given"><math>{"<msqrt><mi>x</mi></msqrt><mo>+</mo>" * 20}</math></p>
<p title="marked"><script type="math/tex; mode=display">\sqrt z</script></p>
<p title="hostile">$\href{{https://elsewhere.test/}}{{x}}$ $\includegraphics{{https://elsewhere.test/a.png}}$
$\def\a{{\a\a}}\a$ $\kern-30em\smash{{\raisebox{{5em}}{{\rule{{999em}}{{999em}}}}}}$</p>"""
SLOW = r"$$\def\a{" + "x" * 3000 + r"}\def\b{" + r"\a" * 30 + "}" + r"\b" * 30 + "$$"
FIND = """async (texts) => {
  const { findFormulas } = await import("./formulas/delimiters.js");
  return texts.map((text) => findFormulas(text).map(({ tex }) => tex));
}"""
SHOW = """async (html) => {
  const { showFormulas } = await import("./formulas.js");
  const node = Object.assign(document.createElement("p"), { innerHTML: html, title: "shown" });
  const drawn = showFormulas(node);
  document.querySelector("main").prepend(node);
  await drawn;
}"""
LOADED_FONTS = "[...document.fonts].filter((font) => font.status === 'loaded').map((font) => font.family)"


def part(page, title):
    return page.get_by_title(title, exact=True)


def check_the_post(page):
    expect(part(page, "split").locator("msub")).to_have_text(["a1", "b2"])
    expect(part(page, "split")).to_contain_text(r"for $5 and $10, but not $x$ or $\wrong{x}$.")
    expect(part(page, "split").locator("em")).to_have_count(0)
    expect(part(page, "macro").locator("mfrac")).to_have_text("y2")
    expect(part(page, "rows")).to_have_text("a=1(1)b=2(2) See (2).")
    assert part(page, "rows").locator("mtable").bounding_box()["width"] < 375
    expect(part(page, "marked").locator("math[display=block] msqrt")).to_be_visible()
    assert part(page, "wrapped").bounding_box()["height"] > 60

    for title in ("scrolled", "given"):
        wide = part(page, title).locator("[tabindex='0']")
        wide.press("ArrowRight")
        expect(wide).not_to_have_js_property("scrollLeft", 0)
    assert "Formulas" in page.evaluate(LOADED_FONTS)
    lightness = part(page, "macro").locator("mi").evaluate("(y) => getComputedStyle(y).color.match(/[\\d.]+/)[0]")
    assert 0.8 < float(lightness) <= 1

    expect(part(page, "hostile")).to_contain_text(r"$\def\a{\a\a}\a$")
    expect(part(page, "hostile").locator("a, img, [href]")).to_have_count(0)
    expect(part(page, "rows").locator("a, [id], [href]")).to_have_count(0)
    part(page, "marked").locator("msqrt").hover()  # This fails if the rule that follows covers it.
    assert not any("elsewhere" in host for host in hosts(page))
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_formulas_are_drawn_on_the_site_and_on_the_static_pages(member, put_up, page, site, tmp_path):
    blog = member().publish(item("Sums", text=TEXT), item("Prices", text="<p>It is $5 and $10.</p>"))
    web = put_up()
    page.set_viewport_size({"width": 375, "height": 700})
    page.emulate_media(color_scheme="dark")

    page.goto(f"{web.home}?post={blog.post('Prices').pk}")
    expect(page.get_by_text("It is $5 and $10.")).to_be_visible()
    texts, formulas = zip(*TEXTS_AND_FORMULAS, strict=True)
    assert page.evaluate(FIND, texts) == list(formulas)
    assert not [url for url in page.asked if "/vendor/" in url]

    page.goto(f"{web.home}?post={blog.post('Sums').pk}")
    check_the_post(page)
    assert serious_faults(page) == []

    page.evaluate(SHOW, rf"{SLOW} $\<mark>alpha</mark>$ $\half x$ <span class=excerpt>$y$</span>")
    expect(part(page, "shown").locator("math")).to_have_text(["α"])

    folder = tmp_path / "static"
    command("publish", folder)
    for file in folder.rglob("*.*"):
        headers = {"Content-Type": guess_type(file)[0] or "application/octet-stream"}
        site.pages[f"/static/{file.relative_to(folder)}"] = Reply(file.read_bytes(), headers=headers)
    page.goto(f"{site.url}/static/index.html")
    check_the_post(page)
