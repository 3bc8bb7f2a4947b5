"""Ticks, plus and minus, and the fracture sign, spelled out. What they mean depends on where they stand."""

import re

# The hyphen in "left-sided" is none.
ANY_SIGN = re.compile(r"[-+#\[(°øØ∅⊖⊕−–☐☑☒□■✓✔✅](?!(?<=\w-)(?!ve)[a-z])|\.\.|Cap|0[./]|1/1")  # noqa: RUF001
MINUS = "[-−–]"  # noqa: RUF001

TICKED = r"(?:\[ ?[xX✓✔*] ?\]|\([xX✓✔]\)|[☑☒■✓✔✅]\ufe0f?)"
UNTICKED = r"(?:\[[ _]{0,3}\]|\( {1,3}\)|[☐□])"
BOX = re.compile(rf"(?P<ticked>{TICKED})|{UNTICKED}")
OPTION = r"\b(?:yes|no|y|n|present|absent|none|left|right|bilateral|small|moderate|large)\b"
OPTION_AFTER_BOX = re.compile(rf"(?:(?P<ticked>{TICKED})|{UNTICKED}) ?(?P<option>{OPTION})(?! {{0,3}}\w)", re.I)
OPTION_BEFORE_BOX = re.compile(rf"(?P<option>{OPTION}) ?(?:(?P<ticked>{TICKED})|{UNTICKED})", re.I)

RESULT = re.compile(
    rf"(?P<minus>[(\[] ?(?:{MINUS}|{MINUS}ve|neg) ?[)\]]|(?<!\w){MINUS}ve\b|(?<=\w){MINUS}ve\b|⊖)"
    r"|[(\[] ?(?:\+{1,4}|\+ve|pos) ?[)\]]|\+ve\b|⊕"
)
BONE = r"(?:ribs?|clavic\w+|stern\w+|humer\w+|scapula\w*|vertebra\w*|spine|[TL]\d\d?)\b"
ASPECT = r"(?:ant|post|lat)\w*"
ORDINAL = r"(?:\d{1,2}(?:st|nd|rd|th)?|and|to)"
SIDE = r"(?:[RL]|rt|lt|right|left|b/l|bilateral)\b"
WHICH_BONE = rf"(?:{SIDE} )?(?:{ASPECT} )?(?:{ORDINAL}[ ,&-]{{1,3}}){{0,4}}{BONE}"
# Each is tried only if the sentence has its sign.
REPLACEMENTS = [
    (sign, re.compile(pattern, re.I), words)
    for sign, pattern, words in [
        ("Cap", r"\b(?-i:Cap)\b(?! refill)", "capsule"),  # as against "CAP", a pneumonia
        ("+", r"\b[1-4]\+ o?edema|\bo?edema:? [1-4]\+", "pitting edema"),
        # A score beside a name has a scale that the text does not give. No role knows the word put in its place.
        ("/", r"(?<=[a-z])[ =]{1,3}\(?(?:0/\d{1,2}|1/1)(?![\d/])\)?", " unscaled "),
        ("0.", r"(?<=[a-z])(?<!ctr)(?<!ratio)[ =]{1,3}\(?0\.\d{1,6}\)?(?= ?(?:[,;]|\.?$))", " unscaled "),
        ("..", r"\.{3,}", " : "),
        ("+", rf"\(?\+ ?/? ?{MINUS}\)?", " ± "),
        ("+", r"(?<=[a-z])\+{1,4}(?!\w)|(?<![+\d])\+{1,4}(?= {0,3}(?:[,;.]|$))|\+{2,4}", " positive "),
        ("+", r"\d?\+", " , also positive for "),
        ("-", r"(?<=[a-z])-(?= {0,3}(?:[,;.]|$))|(?<=[a-z] )-(?= {0,3}(?:[,;.]|$))", " negative , "),
        ("-", r"(?<=[,:;] )-(?=[a-z])|(?<=, )- (?=[a-z])|(?<=[a-z] )-(?=[a-z]{3})", " no "),
        ("", r"(?<![\d\w])[°ø∅]", " no "),
        # "# Pneumonia" heads a problem and "tube #2" counts, but a bone's "#" is a fracture.
        ("#", rf"#(?= ?(?:of )?(?:the )?{WHICH_BONE})", " fracture "),
        ("#", rf"({BONE}|\b(?:no|nil|old|acute|displaced|or)\b) ?#s?(?! ?\d+\b)", r"\1 fracture "),
        ("#", r"#", " ; "),
    ]
]


def spell_signs(sentence: str) -> str:
    if not ANY_SIGN.search(sentence):
        return sentence
    sentence = _spell_results(_spell_boxes(sentence))
    for sign, pattern, words in REPLACEMENTS:
        if sign in sentence:
            sentence = pattern.sub(words, sentence)
    return sentence


def _follows_its_word(sentence: str, signs: list[re.Match[str]]) -> bool:
    """Whether a line runs "effusion (+), edema (-)" and not "(+) effusion, (-) edema"."""
    before = sentence[: signs[0].start()].rstrip()
    after = sentence[signs[-1].end() :].strip(" .\n")
    next_to_first = sentence[signs[0].end() :].lstrip()[:1]
    if not before.strip("-*• "):
        return False
    if not after or not next_to_first.isalnum():
        return True
    return before[-1].isalnum() and not before.lower().endswith(("cxr", "film", "ray", "shows", "with"))


def _spell_boxes(sentence: str) -> str:
    if not (boxes := list(BOX.finditer(sentence))):
        return sentence
    options = OPTION_BEFORE_BOX if _follows_its_word(sentence, boxes) else OPTION_AFTER_BOX
    if not OPTION_BEFORE_BOX.search(sentence):
        options = OPTION_AFTER_BOX
    sentence = options.sub(lambda box: f" : {box['option']} " if box["ticked"] else " : ", sentence)
    if not (boxes := list(BOX.finditer(sentence))):
        return sentence
    # An empty box may only have been skipped, so it denies nothing.
    if _follows_its_word(sentence, boxes):
        return BOX.sub(lambda box: " yes ; " if box["ticked"] else " unticked ; ", sentence)
    return BOX.sub(lambda box: " ; " if box["ticked"] else " ; unticked ", sentence)


def _spell_results(sentence: str) -> str:
    if not (results := list(RESULT.finditer(sentence))):
        return sentence
    if _follows_its_word(sentence, results) or sentence[results[0].end() :].startswith(" for"):
        return RESULT.sub(lambda result: " negative " if result["minus"] else " positive ", sentence)
    return RESULT.sub(lambda result: " ; negative for " if result["minus"] else " ; positive for ", sentence)
