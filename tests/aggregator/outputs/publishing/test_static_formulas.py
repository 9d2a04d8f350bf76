import pytest

from tests.support.commands import command
from tests.support.sites import item

STYLES = "formulas.css"
FONT = "stix-two-math-latin-400-normal.woff2"
LIBRARY = "temml.min.js"


@pytest.mark.parametrize(
    ("title", "text", "needed"),
    [
        ("Prices", "<p>$5 and $10, <code>$x$</code></p>", set()),
        ("A picture", '<img src="https://s0.wp.com/latex.php?latex=x">', {STYLES}),
        ("MathML", "<math><mi>x</mi></math>", {STYLES, FONT}),
        ("TeX", "<p>Take $x$.</p>", {STYLES, FONT, LIBRARY}),
        ("MathJax", '<p>Take <script type="math/tex">x</script>.</p>', {STYLES, FONT, LIBRARY}),
        (r"On $\pi$", "<p>Text</p>", {STYLES, FONT, LIBRARY}),
    ],
)
def test_a_folder_and_a_page_get_only_what_their_formulas_need(member, tmp_path, title, text, needed):
    member().publish(item(title, text=text, date="2020-03-02T08:00:00"), item("Plain", date="2020-01-02T08:00:00"))
    folder = tmp_path / "site"
    command("publish", folder)
    assert {path.name for path in folder.rglob("*")} & {STYLES, FONT, LIBRARY} == needed
    page = (folder / "2020-03.html").read_text()
    assert (STYLES in page) == (STYLES in needed)
    assert ("<script" in page) == ("script-src 'self'" in page) == (LIBRARY in needed)
    other_page = (folder / "2020-01.html").read_text()
    assert "maths/" not in other_page
    assert "script-src 'none'" in other_page
