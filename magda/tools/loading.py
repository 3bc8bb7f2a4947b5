"""From `--encoder` to loaded tools: our own, and those that other packages register."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, NamedTuple

from magda.errors import MagdaError, SetupError, whole_message
from magda.hub import BIOVIL_T
from magda.tools.protocol import Prompts, Tool, ToolContext

logger = logging.getLogger(__name__)

ENTRY_POINT_GROUP = "magda.tools"
DEFAULT_ENCODERS = ("biovil-t", "compact")


class BuiltInKind(NamedTuple):
    module: str
    default_source: str | None  # none where the user must name one


BUILT_IN = {
    "biovil-t": BuiltInKind("clip.biovil.tool", BIOVIL_T),
    "compact": BuiltInKind("compact.tool", ""),
    "biomedclip": BuiltInKind("clip.open_clip", "microsoft/BiomedCLIP-PubMedBERT_256-vit_base_patch16_224"),
    "open-clip": BuiltInKind("clip.open_clip", None),
    "medsiglip": BuiltInKind("clip.transformers_clip", "google/medsiglip-448"),
    "transformers": BuiltInKind("clip.transformers_clip", None),
}


class ToolSpec(NamedTuple):
    kind: str
    source: str


@dataclass(frozen=True)
class LoadedTools:
    by_spec: Mapping[str, Tool]
    missing: tuple[str, ...] = ()  # the parts of the default that could not be had

    @property
    def tools(self) -> tuple[Tool, ...]:
        return tuple(self.by_spec.values())


def load_tools(encoders: str | None, context: ToolContext) -> LoadedTools:
    """An encoder that the user names must load. Of the default, whatever can be had will do."""
    if encoders is None:
        return _load_default(context)
    specs = split_encoders(encoders)
    tools = [load_tool(spec, context) for spec in specs]
    _refuse_repeats(tools)
    readers = [tool.info.name for tool in tools if tool.can_answer(Prompts("There is a sign.", "There is no sign."))]
    if len(readers) > 1:
        logger.warning("A finding goes to one CLIP model: %s, unless another is calibrated for it.", readers[0])
    return LoadedTools(dict(zip(specs, tools, strict=True)))


def given_tools(tools: Sequence[Tool]) -> LoadedTools:
    if not isinstance(tools, list | tuple) or not all(isinstance(tool, Tool) for tool in tools):
        raise SetupError("`tools` takes a list of objects that follow the protocol. Give names as `encoder`.")
    _refuse_repeats(tools)
    return LoadedTools({tool.info.name: tool for tool in tools})


def _refuse_repeats(tools: Sequence[Tool]) -> None:
    names = [tool.info.name for tool in tools]
    if len(set(names)) < len(names):
        raise SetupError(f"An encoder is named twice among {', '.join(names)}. Name each once.")


def _load_default(context: ToolContext) -> LoadedTools:
    tools, failures = {}, {}
    for name in DEFAULT_ENCODERS:
        try:
            tools[name] = load_tool(name, context)
        except SetupError as error:
            failures[name] = str(error)
    if not tools:
        raise SetupError(" ".join(failures.values()))
    for failure in failures.values():
        logger.warning("%s magda goes on without it.", failure)
    return LoadedTools(tools, tuple(failures))


def split_encoders(encoders: str) -> list[str]:
    """At the commas, other than those in the name of a folder."""
    specs, parts = [], encoders.split(",")
    while parts:
        joins = (count for count in range(len(parts), 1, -1) if _names_folder(",".join(parts[:count])))
        count = next(joins, 1)
        specs.append(",".join(parts[:count]).strip())
        parts = parts[count:]
    if not any(specs):
        raise SetupError(f"No encoder is named. Choose from: {_choices()}.")
    return [spec for spec in specs if spec]


def _names_folder(spec: str) -> bool:
    source = spec.strip().partition(":")[2]
    return bool(source) and Path(source).expanduser().is_dir()


def parse_spec(spec: str) -> ToolSpec:
    """From `KIND` or `KIND:SOURCE`."""
    kind, _, source = spec.strip().partition(":")
    kind = kind.lower()
    if kind in BUILT_IN:
        default = BUILT_IN[kind].default_source
        if source or default is not None:
            return ToolSpec(kind, source or default or "")
    elif entry_points(group=ENTRY_POINT_GROUP, name=kind):
        return ToolSpec(kind, source)
    raise SetupError(f"there is none of that name. Choose one of: {_choices()}.")


def _choices() -> str:
    ours = [f"{name}:SOURCE" if kind.default_source is None else name for name, kind in BUILT_IN.items()]
    return ", ".join([*ours, *sorted(entry_points(group=ENTRY_POINT_GROUP).names)])


def load_tool(spec: str, context: ToolContext) -> Tool:
    try:
        return open_tool(spec, context)
    except Exception as error:  # Model libraries fail in many ways on files that are not what they expect.
        raise SetupError(f"The encoder {spec} cannot be loaded: {cause_and_remedy(error)}") from error


def open_tool(spec: str, context: ToolContext) -> Tool:
    """Lets the libraries' errors through."""
    kind, source = parse_spec(spec)
    tool = _loader(kind)(kind, source, context)
    if not isinstance(tool, Tool):
        raise SetupError("it does not follow magda's protocol for tools. Check it with `magda.tools.check_tool`.")
    return tool


def _loader(kind: str) -> Any:
    if kind in BUILT_IN:
        return import_module(f"magda.tools.{BUILT_IN[kind].module}").load
    return entry_points(group=ENTRY_POINT_GROUP)[kind].load()


def cause_and_remedy(error: Exception) -> str:
    if isinstance(error, MagdaError):
        return str(error)
    if isinstance(error, ImportError):
        remedy = "Install the package that it needs with pip."
    elif isinstance(error, MemoryError):
        remedy = "Free some memory, or choose a smaller model."
    else:
        remedy = "Check that its files are whole, and those of this kind of model."
    return f"{whole_message(error)}. {remedy}"
