"""Put questions to an LLM: check each answer, ask again a few times, and remember only the good ones."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from threading import Lock
from typing import Protocol

from cachetools import LRUCache

from magda.llm.protocol import LLM, Answer, Question
from magda.storage import digest

ATTEMPTS = 3
RETRY_TEMPERATURE = 0.6  # At temperature 0 the same bad answer would come again.
BATCH = 16

Progress = Callable[[int, int], None]  # answers so far, and questions so far


class Memory(Protocol):
    def get(self, *key: object) -> bytes | None: ...

    def put(self, *key: object, value: bytes) -> None: ...


class AnswerCache:
    """For questions about a study, which must not reach the disk."""

    def __init__(self) -> None:
        self._values: LRUCache[str, bytes] = LRUCache(8192)
        self._lock = Lock()

    def get(self, *key: object) -> bytes | None:
        with self._lock:
            return self._values.get(digest(key))

    def put(self, *key: object, value: bytes) -> None:
        with self._lock:
            self._values[digest(key)] = value


class LLMSession:
    def __init__(self, llm: LLM, memory: Memory, progress: Progress | None = None, samples: bool = False) -> None:
        """With `samples`, answers drawn at a temperature are remembered too, so that ablations share their draws."""
        self.llm, self._memory, self._progress, self._samples = llm, memory, progress, samples
        self._done = self.asked = 0

    def ask(
        self, questions: Sequence[Question], usable: Callable[[int, Answer], bool] = lambda _row, _answer: True
    ) -> list[Answer]:
        """`usable` judges the answer to the question in that row."""
        self.asked += len(questions)
        # With someone watching, work in batches, so that progress shows and an interrupted run loses little.
        size = BATCH if self._progress else max(1, len(questions))
        answers: list[Answer] = []
        for start in range(0, len(questions), size):
            if self._progress:
                self._progress(self._done, self.asked)
            batch = dict(enumerate(questions[start : start + size], start))
            answers += self._settle(batch, usable)
            self._done += len(batch)
        if self._progress:
            self._progress(self._done, self.asked)
        return answers

    def _settle(self, questions: dict[int, Question], usable: Callable[[int, Answer], bool]) -> list[Answer]:
        name = self.llm.name
        keys = {row: ("answer", name, repr(q)) for row, q in questions.items() if self._samples or not q.temperature}
        known = {row: Answer(*json.loads(value)) for row, key in keys.items() if (value := self._memory.get(*key))}
        answers = {row: answer for row, answer in known.items() if usable(row, answer)}
        rows = [row for row in questions if row not in answers]
        for attempt in range(ATTEMPTS):
            warmth = RETRY_TEMPERATURE if attempt else 0.0
            asked = [replace(questions[row], temperature=questions[row].temperature or warmth) for row in rows]
            for row, answer in zip(rows, self.llm.ask(asked) if asked else [], strict=True):
                good = answer.failure or usable(row, answer)
                answers[row] = answer if good else Answer(failure="the LLM's answer was unusable")
                if row in keys and not answers[row].failure:
                    self._memory.put(*keys[row], value=json.dumps([answer.text, answer.values]).encode())
            rows = [row for row in rows if answers[row].failure and answers[row].worth_retrying]
        return [answers[row] for row in questions]
