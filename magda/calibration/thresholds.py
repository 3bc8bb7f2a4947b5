"""The thresholds in force: the site's own first, then those that ship with each tool."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from magda.calibration.model import CalibratedDisease, CalibratedEncoder, Calibration, Combination
from magda.calibration.reader import read_calibration, read_with_site_plans
from magda.errors import SetupError
from magda.guidelines.catalogue import Catalogue
from magda.storage import digest
from magda.tools.compact.tool import EARLIER_WEIGHTS
from magda.tools.loading import LoadedTools
from magda.tools.protocol import Query, Tool


class Thresholds:
    def __init__(self, calibrations: Sequence[Calibration]) -> None:
        """In order of precedence."""
        self.calibrations = tuple(calibrations)
        self._fitted: dict[tuple[str, str], float] = {}
        self._encoders: dict[str, CalibratedEncoder] = {}
        for calibration in reversed(calibrations):
            self._fitted |= one_for_each_query(calibration.diseases)
            self._encoders |= {encoder.digest: encoder for encoder in calibration.encoders}

    def restricted_to(self, in_force: Collection[CalibratedDisease]) -> Thresholds:
        """Thresholds that were fitted together hold only under their disease's rules. A lone one holds anywhere."""
        calibrations = []
        for calibration in self.calibrations:
            entries = [entry for entry in calibration.diseases if len(entry.thresholds) == 1 or entry in in_force]
            calibrations.append(calibration.model_copy(update={"diseases": entries}))
        return Thresholds(calibrations)

    def fitted(self, tool: Tool, query: Query) -> float | None:
        return self._fitted.get((tool.info.digest, query.key))

    def psi(self, tool: Tool) -> float:
        encoder = self._encoders.get(tool.info.digest)
        return encoder.psi if encoder else tool.info.threshold

    def may_judge(self, tool: Tool, disease: str) -> bool:
        """False where calibration has shown that the tool cannot be relied on."""
        encoder = self._encoders.get(tool.info.digest)
        return not encoder or encoder.may_judge(disease)

    def is_of_use(self, tool: Tool) -> bool:
        encoder = self._encoders.get(tool.info.digest)
        return not encoder or encoder.is_of_use

    def encoders_in_force(self, tools: Sequence[Tool]) -> list[CalibratedEncoder]:
        return [self._encoders[tool.info.digest] for tool in tools if tool.info.digest in self._encoders]

    def need_usual_view(self, tool: Tool) -> bool:
        encoders = [encoder for calibration in self.calibrations for encoder in calibration.encoders]
        return any(encoder.digest == tool.info.digest and encoder.view == "usual" for encoder in encoders)

    def entries(self, tools: Sequence[Tool]) -> Iterator[CalibratedDisease]:
        """Those that these tools can serve, in order of precedence."""
        for calibration in self.calibrations:
            for entry in calibration.diseases:
                usable = {tool.info.digest for tool in tools if self.may_judge(tool, entry.disease)}
                if entry.encoder_digests <= {tool.info.digest for tool in tools} and entry.encoder_digest in usable:
                    yield entry

    def lapsed(self, tools: Sequence[Tool]) -> list[str]:
        """The diseases whose calibration weighs a tool that is missing, beside one that is loaded."""
        loaded = {tool.info.digest for tool in tools}
        entries = [entry for calibration in self.calibrations for entry in calibration.diseases]
        return [entry.disease for entry in entries if entry.encoder_digests & loaded and entry.encoder_digests - loaded]

    def abnormal(self, tools: Sequence[Tool]) -> Combination | None:
        loaded = {tool.info.digest for tool in tools}
        combinations = [calibration.abnormal for calibration in self.calibrations if calibration.abnormal]
        return next((combination for combination in combinations if combination.encoder_digests <= loaded), None)

    def digest_for(self, tools: Sequence[Tool]) -> str:
        fitted = [calibration.digest for calibration in self.calibrations]
        return digest([fitted, [tool.info.threshold for tool in tools]])


def one_for_each_query(diseases: Sequence[CalibratedDisease]) -> dict[tuple[str, str], float]:
    """By the tool's digest and the query's key.

    A finding has one state, whichever diseases share it. It takes the lowest threshold among those that it speaks for,
    so that none of them is missed more often than it was fitted for.
    """
    candidates = defaultdict(list)
    for disease in diseases:
        for key, threshold in disease.thresholds.items():
            candidates[disease.encoder_digest, key].append((disease.counts_against(key), threshold))
    return {query: min(options)[1] for query, options in candidates.items()}


def read_site_calibration(path: Path, loaded: LoadedTools, catalogue: Catalogue, state: Path) -> Calibration:
    """It may also cover encoders that are not loaded, but never other weights of one that is."""
    calibration = read_with_site_plans(path, catalogue, state)
    digests = {tool.info.digest for tool in loaded.tools}
    kinds = {tool.info.name.partition(":")[0] for tool in loaded.tools}
    unmatched = [encoder.name for encoder in calibration.encoders if encoder.digest not in digests]
    replaced = [name for name in unmatched if name.partition(":")[0] in kinds]
    is_useless = len(unmatched) == len(calibration.encoders) and not set(unmatched) & set(loaded.missing)
    if replaced or is_useless:
        raise SetupError(
            f"{path} was fitted for other weights ({', '.join(replaced or unmatched)}). "
            f"Run `magda calibrate` again, or name those weights with --encoder KIND:FOLDER. {EARLIER_WEIGHTS}"
        )
    return calibration


def read_shipped_calibrations(tools: Sequence[Tool]) -> list[Calibration]:
    calibrations = []
    for tool in tools:
        if path := tool.info.calibration:
            calibration = read_calibration(path)
            if tool.info.digest not in {encoder.digest for encoder in calibration.encoders}:
                raise SetupError(f"{path} was fitted for other weights. Delete it, and run `magda calibrate` again.")
            calibrations.append(calibration)
    return calibrations
