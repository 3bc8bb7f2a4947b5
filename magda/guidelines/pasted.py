"""Text without what a terminal, a web page or a word processor leaves in it."""

import html
import re

COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,20}m")
EMPHASIS_TAG = re.compile(r"</?(?:b|i|u|em|strong|mark)>", re.I)
# Only with its semicolon: `html.unescape` also finds one in "&not".
ENTITY = re.compile(r"&(?:\w{2,8}|#\d{1,7});")
ODD_SPACE = re.compile("[\xa0\u2002-\u200a\u202f\u3000]")
# Fixed-width exports pad with NUL.
INVISIBLE = re.compile("[\0\xad\u200b\u2060\ufeff]")
# Unicode's own folding would also make 109 of 10⁹.
FULL_WIDTH = re.compile("[\uff01-\uff5e]")


def plain_spacing(text: str) -> str:
    """Safe for a whole file, since it adds no quote or colon."""
    return ODD_SPACE.sub(" ", INVISIBLE.sub("", COLOUR_CODE.sub("", text)))


def plain_text(text: str) -> str:
    text = ENTITY.sub(lambda entity: html.unescape(entity[0]), EMPHASIS_TAG.sub("", text))
    return FULL_WIDTH.sub(lambda wide: chr(ord(wide[0]) - 0xFEE0), plain_spacing(text))
