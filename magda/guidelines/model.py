"""A guideline set as typed, immutable values. docs/guidelines.md describes each field."""

import re
import unicodedata
from collections import Counter
from typing import Annotated, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, InstanceOf, StringConstraints, model_validator

from magda import limits
from magda.guidelines.pasted import plain_text
from magda.guidelines.places import stated_place

T = TypeVar("T")

# The name of a disease described in prose without a heading, until the screening agent has named it.
UNNAMED = "Unnamed disease"


def _tidy(value: object) -> object:
    if not isinstance(value, str):
        return value
    words = unicodedata.normalize("NFC", plain_text(value)).split()
    return " ".join("".join(filter(str.isprintable, word)) for word in words).strip()


def _keyword(value: object) -> object:
    return re.sub(r"[\s_]+", "-", plain_text(value).strip(" .\t\n").lower()) if isinstance(value, str) else value


Name = Annotated[str, StringConstraints(min_length=1, max_length=200), BeforeValidator(_tidy)]
Sentence = Annotated[str, StringConstraints(min_length=1, max_length=500), BeforeValidator(_tidy)]
Prose = Annotated[str, StringConstraints(max_length=12_000), BeforeValidator(_tidy)]
# People write a single item without the list around it.
Several = Annotated[tuple[T, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
Role = Annotated[Literal["decisive", "supporting", "against"], BeforeValidator(_keyword)]
Urgency = Annotated[Literal["routine", "soon", "urgent"], BeforeValidator(_keyword)]
Course = Annotated[Literal["acute", "subacute", "chronic"], BeforeValidator(_keyword)]
ZONES = Literal["upper", "middle", "lower", "perihilar", "peripheral"]
SIDES = Literal["left", "right", "both", "one"]
Zone = Annotated[ZONES, BeforeValidator(_keyword)]
Side = Annotated[SIDES, BeforeValidator(_keyword)]
MEASURE_RANGES = {
    "cardiothoracic-ratio": (0, 1),
    "diaphragm-height-difference": (-1, 1),
    "lung-area": (0, 1),
    "lung-area-ratio": (0, 5),
    "lung-height-to-width": (0, 2),
}


def _measure(value: object) -> object:
    keyword = _keyword(value)
    is_ctr = isinstance(keyword, str) and re.fullmatch(
        r"ctr|(c[-/:]?t|cardio-?thoracic)-(ratio|index)(-\(ctr\))?", keyword
    )
    return "cardiothoracic-ratio" if is_ctr else keyword


def _share(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = plain_text(value).strip().replace(",", ".")  # No share has thousands.
    return float(text.strip(" %")) / 100 if re.fullmatch(r"\d+(\.\d+)? ?%", text) else text


Share = Annotated[float, BeforeValidator(_share)]


def name_key(name: str) -> str:
    """Names match whatever their case, spacing or punctuation."""
    return " ".join(re.findall(r"[^\W_]+|[<>+]", unicodedata.normalize("NFKC", name).casefold()))


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Where(Part):
    """A part of the lungs."""

    zone: Zone | None = None
    side: Side | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_words(cls, value: object) -> object:
        """As "right upper lobe", `[right, apical]` or `{zone: apical, side: right}`."""
        parts = value
        if isinstance(value, dict) and value.keys() <= {"zone", "side"}:
            parts = [part for part in value.values() if part is not None]
        if isinstance(parts, list) and parts and all(isinstance(part, str) for part in parts):
            return stated_place(" ".join(parts))
        return stated_place(value) if isinstance(value, str) else value

    @model_validator(mode="after")
    def _names_a_part(self) -> Self:
        if not (self.zone or self.side):
            raise ValueError("give a `zone`, a `side` or both")
        return self


class FindingFacts(Part):
    """A finding, with what it asks of a classifier and of the anatomy."""

    name: Name
    role: Role | None = None
    concept: Annotated[Name, BeforeValidator(_keyword)] | None = None
    where: Where | None = None  # where to look for the concept's pattern
    measure: Annotated[Name, BeforeValidator(_measure)] | None = None
    above: Share | None = None
    below: Share | None = None

    @model_validator(mode="after")
    def _a_measure_has_one_limit(self) -> Self:
        limits_given = (self.above is not None) + (self.below is not None)
        if limits_given != bool(self.measure):
            raise ValueError("give a `measure` together with either `above` or `below`")
        if self.measure and self.measure not in MEASURE_RANGES:
            raise ValueError(f"the measure must be one of: {', '.join(MEASURE_RANGES)}")
        limit = self.below if self.above is None else self.above
        if self.measure and limit is not None:
            lowest, highest = MEASURE_RANGES[self.measure]
            if not lowest < limit < highest:
                raise ValueError(f"the measure is a ratio between {lowest} and {highest}: write 0.55 or 55%, not 55")
        return self


class Finding(FindingFacts):
    means: Sentence | None = None
    absence: Sentence | None = None
    positive: Sentence | None = None
    negative: Sentence | None = None
    written_for: Name | None = None  # its name in the plan that it was copied from

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: object) -> object:
        return {"name": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _prompts_come_in_pairs(self) -> Self:
        if (self.positive is None) != (self.negative is None) or (self.positive and self.positive == self.negative):
            raise ValueError("give both a positive and a different negative prompt, or neither")
        return self


class Codes(Part):
    snomed: Annotated[str, StringConstraints(pattern=r"^\d{6,18}$"), BeforeValidator(_tidy)] | None = None
    radlex: Annotated[str, StringConstraints(pattern=r"^RID\d{1,10}$"), BeforeValidator(_tidy)] | None = None


class Lab(Part):
    """A laboratory value that speaks for a disease when it lies above a level."""

    names: Several[Name] = Field(min_length=1, max_length=16)
    above: float
    unit: Name


class Caveats(Part):
    """Why the verdict is weaker on a certain kind of film."""

    ap: Sentence | None = None
    child: Sentence | None = None

    def applying_to(self, *, is_ap: bool, is_child: bool) -> list[str]:
        return [caveat for caveat, applies in ((self.ap, is_ap), (self.child, is_child)) if caveat and applies]


class DiseaseFacts(Part):
    """What a guideline states about a disease and no agent changes."""

    name: Name
    term: Name | None = None
    urgency: Urgency = "routine"
    action: Sentence | None = None
    false_alarms: Annotated[Share, Field(gt=0, le=0.5)] | None = None
    codes: Codes = Codes()
    implies: Several[Name] = Field((), max_length=limits.DISEASES)
    caveats: Caveats = Caveats()
    course: Course = "subacute"
    synonyms: Several[Name] = Field((), max_length=64)
    normal: Several[Name] = Field((), max_length=16)
    lookalikes: Several[Name] = Field((), max_length=32)
    symptoms: Several[Name] = Field((), max_length=16)
    labs: tuple[Lab, ...] = Field((), max_length=16)

    @property
    def clinical_name(self) -> str:
        """The disease as a sentence names it; `name` may be a data set's label."""
        return self.term or self.name


class Aside(Part):
    """A part of a text that gives no findings, such as its title or what stands under Treatment."""

    heading: Prose = ""
    text: Prose = ""  # as far as it is part of the description


class Disease(DiseaseFacts):
    description: Prose = ""
    findings: Several[Finding] = Field((), max_length=limits.FINDINGS)
    sufficient: int | None = Field(None, ge=1)
    explains: dict[Name, Sentence] | None = None
    # No digest covers these, so only the prose reader can give them, and no file can state them.
    asides: tuple[InstanceOf[Aside], ...] = Field((), exclude=True)

    @model_validator(mode="after")
    def _can_be_diagnosed(self) -> Self:
        if name_key(self.name) in {"no finding", "no findings"}:
            raise ValueError("'No Finding' follows from the other diseases, so leave it out")
        if not self.findings and not self.description:
            raise ValueError(f"'{self.name}' needs findings or a description")
        _refuse_repeats([finding.name for finding in self.findings], "finding")
        in_favour = sum(finding.role != "against" for finding in self.findings)
        if self.findings and not in_favour:
            raise ValueError(f"'{self.name}' needs a finding that speaks for it")
        if self.findings and (self.sufficient or 0) > in_favour:
            raise ValueError(f"'{self.name}' needs {self.sufficient} findings for a diagnosis but lists {in_favour}")
        return self


class SetFacts(Part):
    format: Annotated[Literal[1], BeforeValidator(lambda value: 1 if value in ("1", "1.0") else value)] = 1
    name: Name = "custom"
    description: Prose = ""
    author: Sentence | None = None
    single_label: bool = False


class GuidelineSet(SetFacts):
    diseases: tuple[Disease, ...] = Field(min_length=1, max_length=limits.DISEASES)

    @model_validator(mode="after")
    def _references_resolve(self) -> Self:
        _refuse_repeats([disease.name for disease in self.diseases], "disease")
        known = {name_key(disease.name) for disease in self.diseases}
        for disease in self.diseases:
            for other in (*disease.implies, *(disease.explains or ())):
                if name_key(other) not in known - {name_key(disease.name)}:
                    raise ValueError(f"'{disease.name}' refers to '{other}', which is not another disease of this set")
        return self


def _refuse_repeats(names: list[str], kind: str) -> None:
    counts = Counter(map(name_key, names))
    for name in names:
        if counts[name_key(name)] > 1:
            raise ValueError(f"the {kind} '{name}' is listed twice")
