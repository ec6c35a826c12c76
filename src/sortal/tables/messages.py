"""What the writer of a message said, without its HTML and without the earlier mail that it quotes."""

import html
import re

import polars as pl

from sortal.forks import check_polars

# Tags that lay out a page, or have an attribute. A text with only a <b> or a <script> in it is more likely about them.
_LAYOUT = "a|blockquote|body|code|div|em|font|h[1-6]|html|li|p|pre|span|strong|style|table|td|ul"
_HAS_HTML = rf"""(?i)</(?:{_LAYOUT})\s*>|<br\s*/?>|<[a-z][a-z0-9:]*\s+[a-z:-]+=["'][^<>]*>"""
_ENTITY = r"&(?:[a-zA-Z]{2,8}|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});"
_UNSEEN = "|".join([r"<!--.*?-->", *(rf"<{tag}\b.*?</{tag}\s*>" for tag in ("head", "style", "script"))])
_ATTRIBUTES = r"""(?:\s(?:[^<>"']|"[^"]*"|'[^']*')*|\s[^<>]*)?/?>"""
_BLOCK_TAG = rf"(?i)</?(?:br|p|div|li|tr|td|th|h[1-6]|hr|blockquote|pre){_ATTRIBUTES}"
_TAG = rf"(?i)</?[a-z][a-z0-9:-]*{_ATTRIBUTES}|<![^<>]*>|<\?xml[^<>]*>"
_HTML_QUOTE = r"""(?is)<blockquote\b.*</blockquote\s*>|<div[^<>]*class=["']?(?:gmail_quote|yahoo_quoted).*"""

_WROTE = r"(?:wrote|writes|schrieb|a écrit|escribió|ha scritto|escreveu|schreef|skrev|napisał|пишет|写道)"
_ATTRIBUTION = (
    rf"(?:(?:On|Am|Le|El|Il|Em|Op|Den) [^\n]*\d[^\n]*\n?|[^\n]*@[^\n]*|In article [^\n]*\n?)[^\n]*{_WROTE}[^\n:]*[:：]"
)
_QUOTED_LINE = r"[ \t]*>(?:[^\d=\n][^\n]*)?"  # ">5 days" is no quote
_QUOTED_LINES = rf"(?m)^(?:[ \t]*(?:{_ATTRIBUTION}|[^\n]*{_WROTE} ?:)\s*\n)?{_QUOTED_LINE}$\n?"
_MAIL_HEADER = (
    r"\*?(?:From|Von|De|Da|Van) ?:[^\n]+\n\s*\*?(?:Sent|Date|To|Gesendet|Envoyé|Enviado(?: el)?|Inviato|Verzonden) ?:"
)
_DIVIDER = r"-{2,} ?(?i:Original Message|Ursprüngliche Nachricht|Message d'origine|Mensaje original) ?-{2,}"
_EARLIER_MAIL = rf"\n[ \t]*(?:{_DIVIDER}|{_MAIL_HEADER}|{_ATTRIBUTION}[ \t\r]*(?:\n|$))(?s:.*)"
# Some exports turn line breaks into spaces. With no start of a line to go by, only the surest signs count.
_EARLIER_MAIL_IN_LINE = (
    rf"(?:{_DIVIDER}|##- [^#\n]+ -##"
    rf"|(?-u:\b)(?:On|Am|Le|El|Il|Em|Op|Den) [^\n.!?]{{0,12}}\d[^\n@]{{0,100}}@[^\s>]+> ?{_WROTE} ?:"
    r"|(?-u:\b)From: [^\n]{1,100} Sent: [^\n]{1,100} To: )(?s:.*)"
)
_FORWARDED = r"(?i)forwarded message|\sSubject: *Fwd?:"
_MAY_HAVE_MORE = r"[<>\n]|&[#a-zA-Z0-9]+;|--[ OUM]|##-| Sent: "
_ESCAPED_PAGE = r"(?is)^\s*&lt;[a-z!][^<>]*&lt;/[a-z0-9]+&gt;\s*$"  # HTML that an export escaped as a whole


def own_words(texts: pl.Series) -> pl.Series:
    """A column of strings as a classifier should read it. Nulls, and texts that are all quote, stay as they are.

    HTML becomes the text that it shows. Lines that start with ">" go, and so does all below a line such as
    "On ... wrote:" or "-----Original Message-----". Forwarded mail is kept, since it is the message.
    """
    rows = texts.str.contains(_MAY_HAVE_MORE).arg_true()
    if rows.is_empty():
        return texts
    text = pl.first()
    is_html, is_forward = text.str.contains(_HAS_HTML), text.str.contains(_FORWARDED)
    cells = texts.gather(rows)
    if (pages := cells.str.contains(_ESCAPED_PAGE).arg_true()).len():
        cells = cells.scatter(pages, _unescaped(cells.gather(pages)))
    some = cells.to_frame()
    if (pages := some.select(is_html).to_series().arg_true()).len():
        unquoted = _shown(pl.when(is_forward).then(text).otherwise(text.str.replace(_HTML_QUOTE, "\n")))
        shown = some[pages].select(_or_else(unquoted, _shown(text))).to_series()
        some = some.to_series().scatter(pages, shown).to_frame()
    cells = _unescaped(some.to_series())
    reply = text.str.replace_all(_QUOTED_LINES, "").str.strip_chars_start().str.replace(_EARLIER_MAIL, "")
    reply = _or_else(reply.str.replace(_EARLIER_MAIL_IN_LINE, ""), reply)
    own = cells.to_frame().select(pl.when(is_forward).then(text).otherwise(_or_else(reply, text)).str.strip_chars())
    return texts.clone().scatter(rows, own.to_series())


def own_words_of(texts: list[str]) -> list[str]:
    """The same for a list. Plain texts never reach polars, a call to which costs more than answering a few."""
    if not re.search(_MAY_HAVE_MORE, " ".join(texts)):
        return texts
    check_polars("read HTML or quoted mail")
    return own_words(pl.Series(texts, dtype=pl.String)).to_list()


def _unescaped(cells: pl.Series) -> pl.Series:
    entities = cells.filter(cells.str.contains(_ENTITY)).str.extract_all(_ENTITY).explode().unique().to_list()
    return cells.str.replace_many(entities, list(map(html.unescape, entities))) if entities else cells


def _shown(page: pl.Expr) -> pl.Expr:
    return page.str.replace_all(f"(?is){_UNSEEN}", "").str.replace_all(_BLOCK_TAG, "\n").str.replace_all(_TAG, "")


def _or_else(part: pl.Expr, whole: pl.Expr) -> pl.Expr:
    return pl.when(part.str.contains(r"\w")).then(part).otherwise(whole)
