import pytest

from magda.history.attachments import html_text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>No\n  pneumo<i>thorax</i></p><p>Effusion &lt; 1 cm</p>", "No pneumothorax\n\nEffusion < 1 cm"),
        ("<title>Mass</title><style>.mass{}</style><script>mass()</script><!-- mass -->Clear", "Clear"),
        ("<del>No</del> <span style='display: none'>No</span>Effusion", "Effusion"),
        ("<table><tr><td>Effusion:<td>No<tr><th>Mass</th><td> <p>Yes</p></td></table>", "Effusion: No\nMass: Yes"),
        ("<ul><li>No mass<li>effusion</ul>", "\N{BULLET} No mass\n\N{BULLET} effusion"),
        ("<pre>No mass\nEffusion</pre>", "No mass\nEffusion"),
        ("<input type=checkbox>Mass<br><input type=checkbox checked>Effusion", "[ ] Mass\n[x] Effusion"),
        ("<b>" * 3000 + "Clear", "Clear"),
    ],
    ids=range(8),
)
def test_html_gives_the_text_that_a_browser_shows(html, text):
    assert html_text(html) == text
