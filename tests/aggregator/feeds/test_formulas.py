import json
import time
from html import escape

import pytest

from aggregator.feeds.html.formulas.delimiters import find_formulas
from aggregator.feeds.html.formulas.excerpts import excerpt_of_text
from aggregator.feeds.reading import read_feed
from aggregator.models import Post
from aggregator.store.blogs import editing
from aggregator.store.posts import resanitising
from tests.support.formulas import TEXTS_AND_FORMULAS
from tests.support.sites import item

PICTURE = "https://s0.wp.com/latex.php?latex=x"


def entry(html, title="A title", **more):
    feed = {"title": "A blog", "items": [{"id": "1", "url": "/1", "title": title, "content_html": html, **more}]}
    return read_feed(json.dumps(feed).encode(), url="https://blog.example/feed").entries[0]


def substacks(attributes):
    return f'<div class="latex-rendered" data-attrs="{escape(attributes)}"></div>'


@pytest.mark.parametrize(("text", "formulas"), TEXTS_AND_FORMULAS)
def test_tex_is_told_from_prices_and_variables(text, formulas):
    assert [formula.tex for formula in find_formulas(text)] == formulas


@pytest.mark.parametrize("piece", ["$", "$ a", "\\(", "\\[x", "\\begin{align}", "$\\text{", "[latex]", "$latex "])
def test_delimiters_that_never_close_take_little_time(piece):
    started = time.process_time()
    find_formulas(piece * 20_000)
    assert time.process_time() - started < 2


@pytest.mark.parametrize(
    ("html", "kept"),
    [
        ('<script type="math/tex; mode=display">a</script>', r'<code class="language-latex">\[a\]</code>'),
        ('<span class="math inline">x^2</span>', '<code class="language-latex">x^2</code>'),
        (r'<span class="math inline">\(x^2\)</span>', r"<span>\(x^2\)</span>"),
        ('<span class="math inline"><em>n</em>^2</span>', "<span><em>n</em>^2</span>"),
        (substacks('{"persistentExpression": "a<b"}'), r'<div><code class="language-latex">\[a&lt;b\]</code></div>'),
        *((substacks(wrong), "<div></div>") for wrong in ("{", "[]", "{}", '{"persistentExpression": 1}')),
        (r'<code class="language-latex">\alpha</code>', r'<code class="language-tex">\alpha</code>'),
        (r"<p hidden>Spam $\def\R{x}$ $y$</p><p>Hi</p>", r'<math alttext="\def\R{x}"></math><p>Hi</p>'),
    ],
)
def test_a_formula_that_markup_names_is_kept(html, kept):
    assert entry(html).content_html == kept


@pytest.mark.parametrize(
    ("attributes", "is_formula"),
    [(f'src="{PICTURE}"', True), ('src="/1.svg" class="math"', True), ('src="/1.png" class="aftermath"', False)],
)
def test_a_picture_of_a_formula_is_marked(attributes, is_formula):
    assert ("data-formula" in entry(f"<img {attributes}>").content_html) == is_formula


@pytest.mark.parametrize(
    ("html", "written"),
    [
        (r"$\lambda$-terms and \(x_1^2 \le \frac{a+b}{2}\)", "λ-terms and x₁² ≤ (a + b)/2"),
        (r"$$f: \mathbb{N} \to \mathcal{U}^+ \tag{1}$$", "f:ℕ → U⁺"),
        (r"$e^{i\pi} = -1$, $\sqrt{2x} \not= \sin y$", "e^(iπ) = −1, √(2x) ≠ sin y"),
        (r"$\frac{1}{2}x$, $\frac{1}{ab}$, $\frac{a}{b}^2$, $\hat y$", "(1/2)x, 1/(ab), (a/b)², y\u0302"),
        (r"$\text{a &lt;b&gt; $c$}$", "a <b> c"),
        ("$a<em>1 +<br>b</em>2$", "a₁ + b₂"),
        (r"$\begin{pmatrix}1\\2\end{pmatrix}$, $\unknown x$, $\frac{1$, $\binom nk$", "[…], […], […], […]"),
        (r"$\newcommand{\a}{\a\a}$that", "that"),
        ("<math><msup><mi>x</mi><mn>2</mn></msup><mo>+</mo><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "x² + 1/2"),
        ('<script type="math/tex">x_i</script>', "xᵢ"),
        (rf'<img src="{PICTURE}" alt="A \to B">', "A → B"),
        (r"<code>$x$ \(y\)</code> at $5 and $10", r"$x$ \(y\) at $5 and $10"),
    ],
)
def test_an_excerpt_has_its_formulas_as_plain_text(html, written):
    assert entry(f"<p>We see {html} here.</p>").excerpt == f"We see {written} here."


def test_an_excerpt_or_a_stand_in_title_is_never_cut_inside_a_formula():
    for words in (*range(10, 18), *range(54, 62)):
        found = entry(f"<p>{'word ' * words}$a + b + c + d = e$ {'more ' * 70}</p>", title="")
        for text in (found.excerpt, found.title):
            assert set(text.replace("a + b + c + d = e", "")) <= set("word more…")


@pytest.mark.parametrize(
    ("summary", "excerpt"),
    [
        (r"Take the map $f : X \to […]", "Take the map…"),
        (r"Take $x$ and \(\frac{a}{...", "Take x and…"),
        (r"It was $5 at C:\Shop and…", r"It was $5 at C:\Shop and…"),
    ],
)
def test_a_formula_that_the_blog_cut_is_dropped(summary, excerpt):
    assert (entry(summary).excerpt, excerpt_of_text(summary, 300)) == (excerpt, excerpt)


@pytest.mark.parametrize("excerpt_only", [False, True])
def test_stored_excerpts_are_mended(member, excerpt_only):
    blog = member()
    editing.edit(blog.id, excerpt_only=excerpt_only)
    blog.publish(item("Maths", text="<p>Text</p>"))
    old = r"Take $\alpha$ and $f : X \to…"
    Post.objects.update(excerpt=old, content_html=f"<p>{old}</p>")
    resanitising.resanitise_posts()
    post = blog.post("Maths")
    assert post.excerpt == "Take α and…"
    assert post.content_html == f"<p>{post.excerpt if excerpt_only else old}</p>"


def test_a_stored_excerpt_keeps_what_was_code(member):
    blog = member().publish(item("Code", text="<p>Write <code>$x$</code> there.</p>"))
    resanitising.resanitise_posts()
    assert blog.post("Code").excerpt == "Write $x$ there."
