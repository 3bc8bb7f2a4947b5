"""Models whose answers a test decides."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np

from magda.odds import log_odds
from magda.tools import Concept, Measurement, Prompts, ToolInfo


class Everything:
    def __contains__(self, key):
        return True


class ScriptedClip:
    """A prompt has the probability of the first phrase that it holds; None makes it unassessable.

    A pair of probabilities is for the PA and the AP view.
    """

    answers = Prompts

    def __init__(self, probabilities=None, default=0.1, **info):
        self.probabilities, self.default, self.measured = probabilities or {}, default, 0
        facts = {"name": "scripted", "digest": "scripted-weights", "supervised": False, "threshold": 0.55}
        pointing = {"tells_side": Everything(), "tells_zone": Everything()}
        self.info = ToolInfo(model="a script", **facts | pointing | info)

    def _probability(self, query):
        asked = query.positive if isinstance(query, Prompts) else query.name
        return next((p for phrase, p in self.probabilities.items() if phrase in asked), self.default)

    def can_answer(self, query):
        return isinstance(query, self.answers) and self._probability(query) is not None

    def measure(self, film):
        self.measured += 1
        return Measurement(np.float32([film.tag("ViewPosition") == "AP"]), np.zeros((4, 4, 1), np.float32))

    def answer(self, measurement, queries):
        return [log_odds(np.broadcast_to(self._probability(q), 2)[int(measurement.vector[0])]) for q in queries]

    def heat_map(self, measurement, query):
        return np.arange(16, dtype=np.float32).reshape(4, 4)


class ScriptedClassifier(ScriptedClip):
    answers = Concept

    def __init__(self, probabilities=None, default=0.1, **info):
        facts = {"name": "classifier", "digest": "classifier-weights", "supervised": True}
        super().__init__(probabilities, default, **facts | info)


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
