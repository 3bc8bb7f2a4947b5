"""Bounds on how much the service takes on, checked before and while a request's body arrives."""

from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import anyio
from fastapi import HTTPException, Request
from starlette.datastructures import FormData
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect

from magda import limits
from magda.errors import BusyError, LimitError

HELD_BYTES = 4 * limits.REQUEST_BYTES
UPLOAD_SECONDS, SILENCE_SECONDS = 600, 30
TOO_LARGE = f"The request is past the limit of {limits.REQUEST_BYTES // limits.MB} MB. Compress the images."


class Capacity:
    """A number of places, used from the event loop alone."""

    def __init__(self, count: int, when_full: str) -> None:
        self._free, self._when_full = count, when_full

    def take(self, count: int = 1) -> None:
        if count > self._free:
            raise BusyError(f"{self._when_full} Try again shortly.")
        self._free -= count

    def give_back(self, count: int = 1) -> None:
        self._free += count

    @contextmanager
    def held(self) -> Iterator[None]:
        self.take()
        try:
            yield
        finally:
            self.give_back()


class _InMemoryParser(MultiPartParser):
    spool_max_size = limits.REQUEST_BYTES + 1  # Starlette would write larger uploads to a temporary file.


class RequestQueue:
    def __init__(self, queue: int) -> None:
        self._requests = Capacity(queue, "The queue is full.")
        self._bytes = Capacity(HELD_BYTES, "Too many large uploads are waiting.")

    @asynccontextmanager
    async def form(self, request: Request) -> AsyncIterator[FormData]:
        """The request's form, which holds its place in the queue until the block ends."""
        if int(request.headers.get("content-length", 0)) > limits.REQUEST_BYTES:
            raise LimitError(TOO_LARGE)
        if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
            raise HTTPException(400, "Send a multipart/form-data request, such as `curl -F image=@chest.dcm`.")
        received = 0

        async def chunks() -> AsyncGenerator[bytes]:
            nonlocal received
            stream = request.stream()
            while True:
                with anyio.fail_after(SILENCE_SECONDS):
                    chunk = await anext(stream, None)
                if chunk is None:
                    return
                if received + len(chunk) > limits.REQUEST_BYTES:
                    raise LimitError(TOO_LARGE)
                self._bytes.take(len(chunk))
                received += len(chunk)
                yield chunk

        parser = _InMemoryParser(
            request.headers, chunks(), max_files=64, max_fields=16, max_part_size=limits.HISTORY_BYTES
        )
        with self._requests.held():
            try:
                form = await _parse(parser)
                try:
                    yield form
                finally:
                    await form.close()
            finally:
                self._bytes.give_back(received)


async def small_body(request: Request, limit_bytes: int) -> bytes:
    body = bytearray()
    try:
        with anyio.fail_after(SILENCE_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > limit_bytes:
                    raise LimitError(f"The request is past the limit of {limit_bytes // 1024} KB. Shorten it.")
    except TimeoutError, ClientDisconnect:
        raise HTTPException(408, "The upload stalled. Send it again.") from None
    return bytes(body)


async def _parse(parser: MultiPartParser) -> FormData:
    try:
        with anyio.fail_after(UPLOAD_SECONDS):
            return await parser.parse()
    except TimeoutError:
        raise HTTPException(408, "The upload stalled. Send it again.") from None
    except MultiPartException as error:
        if "maximum" in error.message.lower():
            raise LimitError(f"{error.message} A study has at most {limits.IMAGES} images.") from None
        raise HTTPException(400, f"The form is malformed: {error.message}") from None
    except ValueError, LookupError, ClientDisconnect:
        raise HTTPException(400, "The form is malformed or cut off. Send it again.") from None
