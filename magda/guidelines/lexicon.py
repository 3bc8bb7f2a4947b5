"""The words in which radiologists name signs, and which of `compact`'s concepts each sign may stand for.

Model-written from textbook radiology and not clinically reviewed.
"""

import re
from dataclasses import dataclass
from difflib import get_close_matches

ATELECTASIS = "atelectasis"
CARDIOMEGALY = "cardiomegaly"
CONSOLIDATION = "consolidation"
EDEMA = "pulmonary-edema"
EFFUSION = "pleural-effusion"
EMPHYSEMA = "pulmonary-emphysema"
FIBROSIS = "pulmonary-fibrosis"
HERNIA = "diaphragmatic-hernia"
INFILTRATE = "lung-infiltrate"
MASS = "lung-mass"
NODULE = "lung-nodule"
PLEURAL_THICKENING = "pleural-thickening"
PNEUMONIA = "pneumonia"
PNEUMOTHORAX = "pneumothorax"
NO_CONCEPT = "none"
WHOLE_FILM_CONCEPTS = frozenset({CARDIOMEGALY, HERNIA})  # They lie in no part of the lungs.


@dataclass(frozen=True)
class Sign:
    pattern: str
    concepts: tuple[str, ...] = ()  # the likeliest first; several where the words leave doubt
    name: str = ""  # for wording that is no noun phrase
    has_zone: bool = True
    has_side: bool = True
    outside_lungs: bool = False
    also_clinical: bool = False  # the same word serves at the bedside

    @property
    def regex(self) -> re.Pattern[str]:
        return re.compile(rf"\b(?:{self.pattern})(?!\w)", re.I)


def _words(most: int) -> str:
    """A few words that stay within one phrase."""
    return rf"(?:(?!(?:and|or|with|without)\b)[\w'-]+ ){{0,{most}}}?"


SHADOW = r"(?:opacit(?:y|ies)|opacification|shadow(?:s|ing)?|densit(?:y|ies))"
PATTERN = rf"(?:{SHADOW}|patterns?|changes?|lesions?|disease|markings|infiltrates?|appearance)"
HEART = r"(?:heart|cardiac|cardio-?pericardial)(?: (?:size|shadow|silhouette|outline|contour))?"
RATIO = r"(?:cardio-?thoracic (?:ratio|index)(?: \(CTR\))?|CTR)"
MORE = r"(?:>=?|≥|over|above|(?:more|greater|larger|higher|wider) than|exceed(?:s|ing)?|in excess of|at least)"
LESS = r"(?:<=?|≤|under|below|(?:less|smaller|lower) than)"
NUMBER = r"(?:0?[.,]\d+|\d\d(?:\.\d+)? ?(?:%|per ?cent)|(?:one[- ])?half)"
FLUID = r"(?:fluid|water(?! (?:bottle|lily|density)))"
VESSELS = r"(?:vessels|veins|vasculature|vascular markings)"
# Words for what a lung may show, which mean something else when they are said of another organ.
ANY_LESION = (
    rf"(?:{SHADOW}|mass(?:es)?|nodules?|lesions?|tumou?rs?|emphysema|o?edema|effusions?|fluid|fibrosis|scar(?:s|ring)?"
    r"|collapse|congestion|infiltrat\w+|hernias?)"
)
OTHER_ORGAN = (
    r"(?:subcutaneous|surgical|soft[- ]tissues?|(?:para)?mediastin\w+|pericardi\w+|chest[- ]wall|ribs?|bon[ey]s?"
    r"|(?:para)?vertebra\w*|(?:para)?spin(?:e|al)|paratracheal|breasts?|nipples?|skin|neck|thyroid|thymic|axilla\w*"
    r"|nodal|aort\w+|abdom\w+|liver|hepatic|joints?|shoulders?|myocardi\w+|(?:o?esophag)\w+|metallic|lytic|sclerotic"
    r"|extra-?pleural|extra-?thoracic|pectoral\w*)"
)
OTHER_BODY_PART = re.compile(
    r"\b(?:ribs?|spine|spinal|vertebra\w*|bon[ey]s?|skelet\w+|cortex|clavic\w+|collar-?bones?|scapula\w*|stern(?:um|al)"
    r"|humer\w+|shoulders?|joints?|(?:para)?mediastin\w+|aort\w+|trachea\w*|o?esophag\w+|thyroid|abdom\w+|bowels?"
    r"|stomach|gastric|liver|colon\w?|sub-?(?:phrenic|diaphragmatic)"
    r"|(?:under|beneath|below) (?:\w+ ){0,3}\w*diaphragms?"
    r"|soft[- ]tissues?|subcutaneous|chest[- ]wall|muscles?|pectoral\w*|breasts?|skin|axilla\w*|neck(?! veins)"
    r"|wires?|electrodes?|drains?|(?:central|venous) lines?|picc)\b",
    re.I,
)
BODY = r"(?:ankles?|legs?|limbs?|feet|pedal|pitting|sacral|dependent|extremit\w+|cerebral|facial|nasal|laryngeal)"

BEDSIDE = Sign(
    rf"(?:{BODY}|peripheral|systemic) (?:o?edema|(?:venous )?congestion)|(?:o?edema|fluid) (?:of|in) {_words(2)}{BODY}"
    r"|(?:fluid|water) (?:retention|overload|intake|restriction|tablets?|pills?)"
    r"|cystic fibrosis|body mass|muscle mass|mass effect"
    r"|(?:circulatory|cardiovascular|sudden) collapse|(?:erythema|rheumatoid) nod\w+"
)
RATIO_LIMIT = Sign(
    rf"{RATIO},? {_words(4)}\(?(?:{MORE}|{LESS}) ?{NUMBER}|{RATIO} ?(?:{MORE}|{LESS}) ?{NUMBER}"
    rf"|{RATIO} of {NUMBER} or (?:more|greater|above)"
    rf"|{HEART} (?:(?!failure|disease){_words(3)}\w+, \w+ing )?{_words(5)}{MORE} {NUMBER} "
    rf"{_words(5)}(?:chest|thorax|thoracic)",
    (CARDIOMEGALY,),
    has_zone=False,
    has_side=False,
)


def _heart(pattern: str, name: str = "") -> Sign:
    return Sign(pattern, (CARDIOMEGALY,), name, has_zone=False, has_side=False)


def _vessels(pattern: str, name: str = "") -> Sign:
    """The place in such a sign is that of the vessels, not of the edema."""
    return Sign(pattern, (EDEMA,), name, has_zone=False, has_side=False)


# Where two signs claim the same words, the earlier has them. So look-alikes come first, and vague words last.
SIGNS = (
    BEDSIDE,
    RATIO_LIMIT,
    Sign(rf"{OTHER_ORGAN} {_words(1)}{ANY_LESION}|(?<!-)hilar (?:mass(?:es)?|{SHADOW})", outside_lungs=True),
    Sign(
        rf"{ANY_LESION} (?:in|of|over|within|along|from|around|arising \w+) {_words(3)}(?:{OTHER_ORGAN}|heart)",
        outside_lungs=True,
    ),
    Sign(rf"emphysema {_words(3)}(?:into|to|through|across) {_words(2)}{OTHER_ORGAN}", outside_lungs=True),
    Sign(r"(?:air|gas)[- /–]fluid levels?|fluid levels?|(?:visceral )?pleural (?:line|edge)s?"),
    Sign(r"(?:lymph)?adenopathy|(?:lymph )?nodes?(?: enlargement)?|(?<!-)hilar enlargement"),
    Sign(r"(?<!pleural )(?<!chest )(?<!thoracic )cavit(?:y|ies|ations?)|cavit(?:ary|ating) (?:lesions?|disease)"),
    Sign(rf"holes?(?! in {_words(2)}(?:heart|septum|\w*diaphragm|bowel|stomach|skull|bones?|ribs?))", name="a cavity"),
    Sign(r"cysts?|pneumatoc\w+les?|bronchiectasis|tram[- ]?(?:tracks?|lines?)|ring shadows?"),
    Sign(r"fractures?|notching|(?:broken|fractured) \w+|cortical (?:break|step)", outside_lungs=True),
    Sign(r"tubes?|catheters?|pacemakers?|foreign bod(?:y|ies)|coins?|batter(?:y|ies)", outside_lungs=True),
    Sign(
        rf"pneumo(?:peritoneum|mediastinum|pericardium)|free (?:\w+ )?(?:air|gas)|subdiaphragmatic (?:air|gas)"
        rf"|(?:air|gas|lucency) (?:under|beneath|below) {_words(3)}\w*diaphragms?",
        outside_lungs=True,
    ),
    Sign(
        rf"wide\w* {_words(3)}mediastinum|mediastinal widening|aneurysm|aortic (?:knob|knuckle|contour)",
        outside_lungs=True,
    ),
    Sign(rf"mediastinum {_words(3)}wide(?:ned)?", name="a widened mediastinum", outside_lungs=True),
    # The heart and the vessels
    _heart(rf"cardiomegaly|(?:enlarged|large|big|dilated|widened),? {_words(1)}{HEART}|{HEART} enlargement"),
    _heart(rf"(?:enlargement|widening|dilat\w+) of the {HEART}|(?:increased|raised|high) (?:{RATIO}|heart size)"),
    _heart(
        rf"(?:{HEART}|{RATIO}) (?!failure|disease){_words(4)}(?:enlarge[sd]|large[r]?|big(?:ger)?|dilate[sd]|increased"
        r"|widened)",
        "an enlarged heart",
    ),
    _vessels(
        rf"cephali[sz]ation|upper[- ](?:lobe|zone) {_words(2)}(?:diversion|redistribution)"
        r"|(?:vascular|venous) (?:redistribution|diversion)|(?:redistribution|diversion) of (?:\w+ )?(?:blood|flow)"
    ),
    _vessels(
        rf"(?:vascular|venous|pulmonary|hilar|lung) (?:congestion|engorgement)|pulmonary venous hypertension"
        rf"|(?:congested|engorged) {_words(2)}(?:{VESSELS}|lungs|hila)"
        rf"|(?:prominent|distended|dilated) upper[- ]\w+ {_words(1)}{VESSELS}"
    ),
    _vessels(
        rf"(?:{VESSELS}|lungs) {_words(5)}(?<!neck veins are )(?:congested|engorged|distended)", "congested vessels"
    ),
    Sign(
        r"kerley(?:'s)?(?:[- ][abc](?:'?s)?)?(?: lines?)?|septal (?:lines?|thickening)|thickened (?:\w+ )?septa",
        (EDEMA,),
    ),
    Sign(r"(?:peri-?)?bronchial cuff(?:ing|s)", (EDEMA,)),
    Sign(
        rf"(?:bat(?:'?s)?[- ]?wings?|butterfly)['\"”’]?(?: (?:{PATTERN}|distribution|o?edema|consolidation))?", (EDEMA,)
    ),
    Sign(r"(?:pulmonary|interstitial|alveolar|lung|air-?space) o?edema", (EDEMA,)),
    Sign(rf"(?:peri-?hilar|central) (?:alveolar|air[- ]?space) (?:{SHADOW}|filling)", (EDEMA,)),
    Sign(
        rf"lungs? {_words(3)}(?:wet|waterlogged|soggy)(?: and (?:foggy|hazy|cloudy))?|(?:wet|waterlogged|soggy) lungs?",
        (EDEMA,),
        "fluid in the lungs",
    ),
    # The pleura
    Sign(r"(?:hydro|ha?emo)?pneumothora(?:x|ces)", (PNEUMOTHORAX,), has_zone=False),
    Sign(r"(?:pleural )?effusions?|pleural fluid|(?:hydro|ha?emo)thorax|empyema", (EFFUSION,), has_zone=False),
    Sign(
        rf"{FLUID} {_words(5)}(?:pleura\w*(?: \w+)?|around (?:the|a|one|both|each) (?:left |right )?lungs?)",
        (EFFUSION,),
        "pleural fluid",
        has_zone=False,
    ),
    Sign(rf"{FLUID} {_words(4)}fissures?", (EFFUSION,), "fluid in the fissures", has_zone=False),
    Sign(
        rf"(?:blunt|obliterat)\w* {_words(4)}(?:angles?|recess(?:es)?|sulc(?:us|i))|costophrenic (?:angle )?blunting"
        rf"|(?:angles?|recess(?:es)?) {_words(3)}(?:blunt(?:ed|ing)?|obliterated)",
        (EFFUSION,),
        "blunting of the costophrenic angle",
        has_zone=False,
    ),
    Sign(r"meniscus(?: sign)?", (EFFUSION,), has_zone=False),
    Sign(
        rf"{FLUID} {_words(5)}(?:bases?|bottoms?|angles?)", (EFFUSION, EDEMA), "fluid at the lung bases", has_zone=False
    ),
    Sign(rf"{FLUID} {_words(5)}(?:lungs?|alveoli|air ?spaces|interstitium)", (EDEMA,), "fluid in the lungs"),
    Sign(
        r"pleural (?:thickening|plaques?|scarring|fibrosis|caps?)|thicken\w+ (?:of the )?pleura|apical cap(?:s|ping)?",
        (PLEURAL_THICKENING,),
    ),
    Sign(r"(?:hiatus|hiatal|diaphragmatic) hernias?", (HERNIA,), has_zone=False, has_side=False),
    # The lungs
    Sign(rf"miliary(?: (?:nodules|mottling|{PATTERN}))?|millet[- ]seeds?", (NODULE,), has_zone=False),
    Sign(rf"fibro-?nodular(?: (?:{PATTERN}|scarring))?", (FIBROSIS, NODULE)),
    Sign(rf"reticulo-?nodular(?: {PATTERN})?", (NODULE, INFILTRATE, FIBROSIS)),
    Sign(
        rf"(?:micro-?)?nodul(?:es?|arity)|(?:micro-?)?nodular(?: {PATTERN})?|tree-in-bud(?: (?:nodules|{PATTERN}))?"
        rf"|coin lesions?|granulomas?|tuberculomas?|(?:small|tiny),? (?:round(?:ed)? )?(?:spots|dots)"
        rf"|(?:small|tiny),? round(?:ed)? {SHADOW}",
        (NODULE,),
    ),
    Sign(rf"mass-?like {PATTERN}|(?:lung|pulmonary) (?:mass(?:es)?|tumou?rs?)|cannonballs?", (MASS,)),
    Sign(
        rf"(?:round(?:ed)?|spiculated|lobulated|solitary|discrete|circumscribed) (?:{SHADOW}|lesions?)", (MASS, NODULE)
    ),
    Sign(
        rf"fibrosis|scar(?:s|ring)?|honeycomb(?:ing)?(?: (?:lung|{PATTERN}))?|architectural distortion"
        rf"|fibr(?:otic|ous|o-?cavitary|o-?calcific)(?: (?:scar(?:s|ring)?|bands?|strands?|streaks?|{PATTERN}))?",
        (FIBROSIS,),
    ),
    Sign(r"scarred", (FIBROSIS,), "scarring"),
    Sign(rf"reticulation|reticular(?: {PATTERN})?|(?:linear|streaky) {SHADOW}", (FIBROSIS, INFILTRATE)),
    Sign(
        rf"consolidat(?:ions?|ed(?: lung)?|ive {PATTERN})|air[- ]bronchograms?"
        rf"|(?:air[- ]?space|alveolar|lobar|segmental|confluent) (?:consolidation|{SHADOW}|disease|filling)",
        (CONSOLIDATION,),
    ),
    Sign(r"(?:broncho-?|lobar )pneumonia|^(?:an? )?pneumonia$", (PNEUMONIA,)),
    Sign(rf"atelecta(?:sis|ses|tic)|volume loss|loss of (?:lung )?volume|collapsed {_words(2)}lobes?", (ATELECTASIS,)),
    Sign(
        r"emphysema|(?:hyper|over)-?(?:inflat|expan)\w+(?: lungs)?|bullae?|flat(?:tened)? (?:hemi)?diaphragms?",
        (EMPHYSEMA,),
    ),
    Sign(rf"(?:peri-?hilar|central) (?:haze|haziness|{SHADOW})", (EDEMA, INFILTRATE)),
    Sign(
        rf"infiltrat(?:es?|ions?)|ground[- ]glass(?: (?:haze|{PATTERN}))?|mottling|interstitial {PATTERN}"
        rf"|(?:patchy|hazy|fluffy|cloudy|(?:ill|poorly)[- ]defined|heterogeneous|parenchymal|lung|pulmonary) {SHADOW}"
        r"|(?:white|cloudy|foggy|hazy) (?:patch(?:es)?|areas?)",
        (INFILTRATE,),
    ),
    Sign(rf"(?:lungs?|zones?|lobes?) {_words(2)}(?:hazy|cloudy|foggy|misty|mottled)", (INFILTRATE,), "hazy opacities"),
    # Vague words
    Sign(r"o?edema|congestion", (EDEMA,), also_clinical=True),
    Sign(r"mass(?:es)?", (MASS,), also_clinical=True),
    Sign(r"collapse", (ATELECTASIS,), also_clinical=True),
    Sign(
        rf"(?<!heart )(?<!cardiac )(?<!gas )(?:{SHADOW}|haze|haziness)",
        (INFILTRATE, CONSOLIDATION, NO_CONCEPT),
    ),
    Sign(r"calcifications?"),
)

CONCEPTS = frozenset(concept for sign in SIGNS for concept in sign.concepts) - {NO_CONCEPT}

CLINICAL = re.compile(
    r"\b(cough\w*|fevers?|sweats?|weight|dyspn\w+|breathless\w*|shortness|orthopn\w+|fatigue|malaise|pain|wheez\w+"
    r"|ha?emoptysis|sputum|crackles|crepitations|swollen (legs|ankles)|ankles?|legs|jugular|symptoms?|presents? with"
    r"|diuretics?|antibiotics?|treat\w+|HIV|CD4|smok\w+)\b",
    re.I,
)
EXAMINATION = re.compile(r"\b(crackles|crepitations|dull\w*|auscult\w+|murmurs?|beat|pain|cyanosis|pulses?)\b", re.I)
FILM = re.compile(r"\b(films?|x-?rays?|radiogra\w+|radiolog\w+|CXR|imaging)\b", re.I)


@dataclass(frozen=True)
class SignMatch:
    sign: Sign
    start: int
    end: int


def find_signs(text: str) -> list[SignMatch]:
    """In the text's order. No two overlap."""
    claimed: set[int] = set()
    matches = []
    for sign in SIGNS:
        for match in sign.regex.finditer(text):
            characters = range(match.start(), match.end())
            if claimed.isdisjoint(characters):
                claimed.update(characters)
                matches.append(SignMatch(sign, match.start(), match.end()))
    return sorted(matches, key=lambda match: match.start)


def nearest_concept(unknown: str) -> str | None:
    """People often type only the last word of a concept, such as "effusion"."""
    spellings = {spelling: concept for concept in sorted(CONCEPTS) for spelling in (concept, concept.split("-")[-1])}
    close = get_close_matches(unknown, spellings, n=1)
    return spellings[close[0]] if close else None


def ratio_limit(words: str) -> dict[str, float]:
    """`above` or `below`, from words that `RATIO_LIMIT` matches."""
    number = re.findall(NUMBER, words, re.I)[-1].lower()
    digits = re.sub(r"[^\d.]", "", number.replace(",", "."))
    value = float(digits) if digits else 0.5
    direction = "below" if re.search(rf"{LESS} ?{NUMBER}", words, re.I) else "above"
    return {direction: value / 100 if value > 1 else value}
