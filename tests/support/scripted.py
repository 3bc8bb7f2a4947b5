"""Models whose answers a test decides."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np

from magda.imaging.radiograph import Region
from magda.odds import log_odds
from magda.tools.encoder import Axis, Embedding, EncoderFacts


class ScriptedEncoder:
    """A prompt has the probability of the first phrase that it holds; None makes it unassessable."""

    def __init__(self, probabilities=None, default=0.1):
        self.probabilities, self.default, self.embedded = probabilities or {}, default, 0
        self.facts = EncoderFacts("scripted", "scripted-weights", "none", threshold=0.55, map_blur=1.0)

    def _probability(self, probe):
        return next((p for phrase, p in self.probabilities.items() if phrase in probe.positive), self.default)

    def embed(self, film):
        self.embedded += 1
        return Embedding(np.ones(1, np.float32), np.arange(16, dtype=np.float32).reshape(4, 4, 1), Region())

    def key(self, probe):
        return None if self._probability(probe) is None else probe.positive

    def axes(self, probes):
        return [Axis(np.float32([log_odds(self._probability(probe))]), np.ones(1, np.float32)) for probe in probes]


def sensible(turns, fields):
    """What a well-behaved LLM would reply."""
    last = dict(line.split(": ", 1) for line in turns[-1].splitlines() if ": " in line)
    finding = last.get("Finding")
    if not fields:
        if finding:
            return f"CLIP: There is {finding}. / There is no {finding}. "
        denied = "- There is no" in turns[-1] or "None." in turns[-1]
        return f"I have weighed it. Therefore, my answer is: {'no' if denied else 'yes'}."
    values = {
        "disease": last.get("Text", "").partition(" ")[0],
        "findings": [part.strip(" .") for part in last.get("Text", "").split("shows")[-1].split(" and ")][:8],
        "positive": f"There is {finding}.",
        "negative": f"There is no {finding}.",
        "if_seen": "This speaks for the disease.",
        "if_not_seen": "The disease is less likely.",
        "present": "yes" if "- Seen" in turns[-1] else "no",
    }
    return json.dumps(
        {name: values.get(name, options[0] if options else "It adds up.") for name, options in fields.items()}
    )


class ScriptedLLM:
    name = "scripted"

    def __init__(self, reply=sensible):
        self.reply, self.questions = reply, []

    def ask(self, questions):
        self.questions += questions
        return [
            each.read(self.reply(each.turns, {slot.name: getattr(slot, "options", ()) for slot in each.slots}))
            for each in questions
        ]


def completion(content, finish_reason="stop"):
    return 200, json.dumps({"choices": [{"message": {"content": content}, "finish_reason": finish_reason}]})


def sensible_completion(body):
    schema = body.get("response_format", {}).get("json_schema", {}).get("schema", {})
    fields = {name: field.get("enum", ()) for name, field in schema.get("properties", {}).items()}
    return completion(sensible([message["content"] for message in body["messages"]], fields))


@contextmanager
def scripted_server(respond=sensible_completion, port=0):
    """An OpenAI-compatible server on loopback. `respond` turns a request's body into a status and a text."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.answer(200, json.dumps({"data": [{"id": "served-model"}]}))

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.requests.append((self.path, self.headers.get("Authorization"), body))
            self.answer(*server.respond(body))

        def answer(self, status, text):
            with suppress(ConnectionError):
                self.send_response(status)
                self.send_header("Content-Length", str(len(text.encode())))
                self.end_headers()
                self.wfile.write(text.encode())

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

    server = Server(("127.0.0.1", port), Handler)
    server.respond, server.requests, server.url = respond, [], f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()
