"""A small model in this process, on CTranslate2 in 8 bits, answering many questions as one batch."""

import json
import os
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from magda.hub import Hub
from magda.llm.conversion import EmbeddedModel, load_model
from magda.llm.protocol import CUT_OFF, Answer, Choice, Question, Slot, Text

# Attention keeps about 400 KB for each token of a batch.
BATCH_TOKENS = 6000
LONGEST_PROMPT = 4000

Generate = Callable[..., list[Any]]


class EmbeddedLLM:
    def __init__(self, source: str, hub: Hub) -> None:
        self.name, self._hub = source, hub
        self._lock = threading.Lock()

    @cached_property
    def _model(self) -> EmbeddedModel:
        return load_model(self.name, self._hub)

    def ask(self, questions: Sequence[Question]) -> list[Answer]:
        alike = defaultdict(list)
        for row, question in enumerate(questions):
            kind = replace(question, turns=question.turns[: question.fixed_turns])
            alike[kind].append(row)
        answers: dict[int, Answer] = {}
        for kind, rows in alike.items():
            with self._lock:
                prompts = {row: self._model.chat(questions[row].messages) for row in rows}
                for row in rows:
                    if len(self._model.tokens(prompts[row])) > LONGEST_PROMPT:
                        del prompts[row]
                        answers[row] = Answer(failure="the text is too long for the embedded LLM", worth_retrying=False)
                replies = self._fill(kind, prompts) if kind.slots else self._write(kind, prompts, kind.free_tokens)
            answers |= {row: kind.read(replies[row]) if row in replies else CUT_OFF for row in prompts}
        return [answers[row] for row in range(len(questions))]

    def _fill(self, kind: Question, prompts: dict[int, str]) -> dict[int, str]:
        """We write the JSON's frame and the model writes only the values, so it cannot stray from the schema."""
        replies = dict.fromkeys(prompts, "{")
        for slot in kind.slots:
            opening = json.dumps(slot.name) + (': "' if isinstance(slot, Text | Choice) else ': ["')
            continued = {row: prompts[row] + reply + opening for row, reply in replies.items()}
            values = self._values(kind, slot, continued)
            replies = {row: f"{replies[row]}{opening}{value}, " for row, value in values.items()}
        return {row: reply.removesuffix(", ") + "}" for row, reply in replies.items()}

    def _values(self, kind: Question, slot: Slot, prompts: dict[int, str]) -> dict[int, str]:
        if isinstance(slot, Choice):
            return {row: json.dumps(option)[1:] for row, option in self._choose(kind, slot, prompts).items()}
        end = '"' if isinstance(slot, Text) else "]"
        written = self._write(replace(kind, stop=end), prompts, slot.tokens)
        return {row: text + end for row, text in written.items()}

    def _write(self, kind: Question, prompts: dict[int, str], most_tokens: int) -> dict[int, str]:
        """The text up to the stop or the turn's end. A row that reaches neither is left out."""
        model, written = self._model, {}
        ends = model.tokens_holding(kind.stop) if kind.stop else []
        for rows, generate in self._batches(kind, prompts, most_tokens):
            results = generate(
                max_length=most_tokens,
                end_token=[model.end_token, *ends],
                return_end_token=True,
                sampling_topk=50 if kind.temperature else 1,
                sampling_temperature=kind.temperature or 1,
            )
            for row, result in zip(rows, results, strict=True):
                ids = result.sequences_ids[0]
                if ids and ids[-1] in (model.end_token, *ends):
                    text = model.tokenizer.decode(ids)
                    written[row] = text.partition(kind.stop)[0] if kind.stop else text
        return written

    def _choose(self, kind: Question, slot: Choice, prompts: dict[int, str]) -> dict[int, str]:
        """The likeliest allowed token, again and again, until only one option starts that way."""
        tokenizer = self._model.tokenizer
        token_ids = {option: tokenizer.encode(f'{option}"', add_special_tokens=False).ids for option in slot.options}
        candidates = {row: list(slot.options) for row in prompts}
        step = 0
        while undecided := [row for row, options in candidates.items() if len(options) > 1]:
            continued = {}
            for row in undecided:
                common_start = token_ids[candidates[row][0]][:step]
                continued[row] = prompts[row] + tokenizer.decode(common_start)
            for rows, generate in self._batches(kind, continued, 1):
                results = generate(max_length=1, min_length=1, return_logits_vocab=True)
                for row, result in zip(rows, results, strict=True):
                    logits = np.asarray(result.logits[0][0])
                    allowed = [token_ids[option][step] for option in candidates[row]]
                    best = max(allowed, key=lambda token: logits[token])
                    candidates[row] = [option for option in candidates[row] if token_ids[option][step] == best]
            step += 1
        return {row: options[0] for row, options in candidates.items()}

    def _batches(self, kind: Question, prompts: dict[int, str], most_tokens: int) -> list[tuple[list[int], Generate]]:
        """Rows that fit in memory together, each with a call that reads their common opening only once."""
        model = self._model
        tokens = {row: model.tokens(prompt) for row, prompt in prompts.items()}
        if not tokens:
            return []
        examples = model.tokens(model.chat([*kind.messages, {"role": "user", "content": ""}]))
        fixed = _common_prefix([examples, *tokens.values()])
        shared = _common_prefix([sequence[:-1] for sequence in tokens.values()])
        # The generator never forgets a cached opening, so only the templates' few fixed ones may be cached.
        cached = len(shared) - len(fixed) < 100 or len(tokens) == 1
        opening = fixed if cached else shared
        rows = sorted(tokens, key=lambda row: len(tokens[row]))
        longest = len(tokens[rows[-1]])
        size = max(1, BATCH_TOKENS // (longest + most_tokens))

        def call(batch: list[int]) -> Generate:
            return partial(
                model.generator.generate_batch,
                [tokens[row][len(opening) :] for row in batch],
                static_prompt=opening or None,
                cache_static_prompt=cached,
                include_prompt_in_result=False,
            )

        batches = [rows[start : start + size] for start in range(0, len(rows), size)]
        return [(batch, call(batch)) for batch in batches]


def _common_prefix(sequences: list[list[str]]) -> list[str]:
    return list(os.path.commonprefix(sequences))
