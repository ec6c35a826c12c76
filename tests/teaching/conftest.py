import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from sortal import ChatTeacher


class StandIn(HTTPServer):
    """A chat server on loopback. It labels a text with the first category that the text names, or else the last.

    `fault(request)` may return (status, body), or (status, body, headers), to send instead.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.fault = [], lambda request: None

    def teacher(self, model="tiny", **options):
        return ChatTeacher(self.url, model, **options)

    def labelled(self):
        return [text for request in self.requests if request.is_labelling for text in request.items.values()]

    def handle_error(self, request, address):
        """A client that has stopped waiting is no fault of the server's."""


class Request:
    def __init__(self, headers, body):
        self.headers, self.raw, self.body = headers, body.decode(), json.loads(body)
        self.instructions, material = (message["content"] for message in self.body["messages"])
        self.items = json.loads(material)
        self.is_labelling = self.instructions.startswith("You sort")
        self.format = self.body.get("response_format", {}).get("type")

    def answers(self):
        return {number: self._answer(item) for number, item in self.items.items()}

    def reply(self, content=None, finish_reason="stop"):
        content = self.answers() if content is None else content
        message = {"role": "assistant", "content": content if isinstance(content, str) else json.dumps(content)}
        usage = {"prompt_tokens": 1000, "completion_tokens": 7}
        return 200, {"choices": [{"message": message, "finish_reason": finish_reason}], "usage": usage}

    def _answer(self, item):
        if not self.is_labelling:
            name = item["name"]
            return {"name": f"All about {name}", "description": f"On {name}", "examples": [f"Some {name}", name]}
        lines = [json.loads(line) for line in self.instructions.splitlines() if line.startswith('{"category"')]
        paths = [line["category"] for line in lines]
        named = [path for path in paths if path.split(" > ")[-1].lower() in item.lower()]
        is_multi_label = "a list of every" in self.instructions
        named = named if is_multi_label else [*named, paths[-1]]
        if "sentiment" in self.instructions:
            named = [{"category": path, "sentiment": "mixed"} for path in named]
        return named if is_multi_label else named[0]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = Request(self.headers, self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(request)
        status, body, *headers = self.server.fault(request) or request.reply()
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        usual = {"content-type": "application/json", "content-length": len(content), "retry-after-ms": 1}
        for name, value in (usual | dict(*headers)).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setattr("sortal.teaching.store.cache_folder", lambda: tmp_path / "cache")
    for variable in ("SORTAL_TEACHER_KEY", "OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(variable, raising=False)
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
