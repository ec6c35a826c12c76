import polars as pl
import pytest

from sortal.tables.examples import read_examples
from sortal.tables.messages import own_words

NEW, OLD = "The invoice is wrong.", "My parcel is lost."


@pytest.mark.parametrize(
    "message",
    [
        f"{NEW}\n\nOn 2 March 2026, Desk <desk@example.com> wrote:\n> {OLD}\n>\n>> {OLD}",
        f"{NEW}\r\n\r\nOn Mon, 2 Mar 2026 at 09:00, Desk\r\n<desk@example.com> wrote:\r\n\r\n{OLD}",
        f"On 2 March 2026, Desk wrote:\n> {OLD}\n\n{NEW}",
        f"{NEW}\nAm 02.03.2026 um 09:00 schrieb Desk <desk@example.com>:\n{OLD}",
        f"{NEW}\n-----Original Message-----\n{OLD}",
        f"{NEW}\n\nFrom: Desk\nSent: Monday\nSubject: RE: parcel\n\n{OLD}",
        f'<div style="font-family: Courier"><a href="/delivery?a>b"></a><p>{NEW}</p></div>',
        f"<html><head><style>.parcel {{}}</style></head><body><!-- parcel -->{NEW}<br></body></html>",
        f"<p>{NEW}</p><div>On 2 March 2026, Desk wrote:</div><blockquote>{OLD}</blockquote>",
        f'<div>{NEW}</div><div class="gmail_quote">{OLD}</div>',
        f"{NEW}<br>&gt; {OLD}",
        f"{NEW} On Mon, 2 Mar 2026 at 09:00, Desk <desk@example.com> wrote: > {OLD}",
        f"{NEW} -----Original Message----- {OLD}",
        f"{NEW} From: Desk Sent: Monday To: Ann {OLD}",
        f"{NEW}\n##- Please type your reply above this line -##\n{OLD}",
        f"&lt;p class=&quot;parcel&quot;&gt;{NEW}&lt;/p&gt;",
        "The&#32;invoice is wrong.&nbsp;",
    ],
)
def test_only_the_writers_own_words_are_left(message):
    assert own_words(pl.Series([None, message, "plain"])).to_list() == [None, NEW, "plain"]


@pytest.mark.parametrize(
    "text",
    [
        "a < b and c > d, R&D; <none>",
        "The <div> tag is not shown",
        f"##- Please type your reply above this line -##\n{NEW}",
        "Waited\n>5 days",
        f"> {OLD}",
        f"From: Ann\nTo: Desk\n\n{OLD}",
        f"See below\n---------- Forwarded message ---------\nFrom: Ann\nDate: Monday\n\n{OLD}",
        f"I complained.\nOn 2 March I wrote: {OLD}",
    ],
)
def test_what_only_looks_like_markup_or_is_the_whole_message_stays(text):
    assert own_words(pl.Series([text])).item() == text


def test_the_cell_is_unchanged(tmp_path):
    (path := tmp_path / "a.csv").write_text(f"text\n<p>{NEW}</p>\n")
    examples = read_examples(path)
    assert examples.texts.item() == NEW
    assert examples.table.frame.item() == examples.typed_texts.item() == f"<p>{NEW}</p>"
