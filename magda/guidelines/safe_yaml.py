"""YAML as plain data: bounded in nesting and aliases, with no tags, no guessed types and no lost keys."""

from typing import Any

import yaml

from magda import limits
from magda.errors import InputError, LimitError
from magda.guidelines.pasted import plain_spacing


def load_yaml(text: str) -> Any:
    """Mappings, lists and strings; `no` and `007` stay as they were typed."""
    text = plain_spacing(text)
    try:
        _check_bounds(text)
        root = yaml.compose(text, yaml.CSafeLoader)
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):  # libyaml reads ahead, and can meet its own limit before ours.
            _check_depth(limits.NESTING + 1)
        # A line without its colon is noticed only at the next one.
        mark = error.context_mark if "simple key" in str(error.context) else error.problem_mark
        line = mark.line + 1 if mark else 1
        raise InputError(
            f"Line {line} is not valid YAML: {error.problem}. Indent with spaces, and quote text that holds a colon."
        ) from None
    except yaml.YAMLError:
        raise InputError("The file holds control characters. Save it as plain text.") from None
    return _Builder().build(root, 0) if root else None


def _check_bounds(text: str) -> None:
    """Composing recurses, so the depth is checked on the flat stream of events first."""
    depth = aliases = 0
    for event in yaml.parse(text, yaml.CSafeLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        elif isinstance(event, yaml.AliasEvent):
            aliases += 1
        _check_depth(depth)
        if aliases > limits.YAML_ALIASES:
            raise LimitError(f"The file is past the limit of {limits.YAML_ALIASES} YAML aliases.")


def _check_depth(depth: int) -> None:
    if depth > limits.NESTING:
        raise LimitError(f"The file is nested past the limit of {limits.NESTING} levels.")


class _Builder:
    def __init__(self) -> None:
        self._values = self._characters = 0

    def build(self, node: yaml.Node, depth: int) -> Any:
        _check_depth(depth)  # An alias can point into itself.
        self._values += 1
        self._characters += len(node.value)
        if self._values > limits.YAML_VALUES or self._characters > 4 * limits.MB:
            raise LimitError(f"The file's aliases expand past the limit of {limits.YAML_VALUES} values or 4 MB.")
        if node.tag.rpartition(":")[2] not in _PLAIN_TAGS:
            raise InputError(f"Line {node.start_mark.line + 1} has a YAML tag. Remove it, or quote the text.")
        if isinstance(node, yaml.SequenceNode):
            return [self.build(item, depth + 1) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, depth)
        return None if node.tag.endswith(":null") else node.value

    def _mapping(self, node: yaml.MappingNode, depth: int) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key_node, value_node in node.value:
            key, value = self.build(key_node, depth + 1), self.build(value_node, depth + 1)
            if not isinstance(key, str) or key in own:
                raise InputError(f"Line {key_node.start_mark.line + 1} repeats a field, or has one without a name.")
            if key == "<<" and isinstance(value, dict):
                merged |= value
            else:
                own[key] = value
        return merged | own


_PLAIN_TAGS = {"map", "seq", "str", "int", "float", "bool", "null", "timestamp", "merge", "value"}


def dump_yaml(data: object) -> str:
    return yaml.safe_dump(data, sort_keys=False, allow_unicode=True, width=116)
