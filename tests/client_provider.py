"""A scripted provider for the real coding clients, in each one's own protocol."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def claude(call, text):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": text}
    if call:
        block = {"type": "tool_use", "id": call["id"], "name": call["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call["arguments"])}
    usage = {"input_tokens": 10, "output_tokens": 5}
    message = {"id": f"m{id(block)}", "role": "assistant", "model": "m", "content": []}
    ending = {"stop_reason": "tool_use" if call else "end_turn"}
    return [
        {"type": "message_start", "message": message | {"type": "message", "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": ending, "usage": usage},
        {"type": "message_stop"},
    ]


def codex(call, text):
    content = [{"type": "output_text", "text": text}]
    item = {"type": "message", "role": "assistant", "content": content}
    if call:
        item = {"type": "function_call", "call_id": call["id"], "name": call["name"]}
        item["arguments"] = json.dumps(call["arguments"])
    return [
        {"type": "response.created", "response": {"id": "r"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "r"}},
    ]


def gemini(call, text):
    part = {"text": text}
    if call:
        part = {"functionCall": {"name": call["name"], "args": call["arguments"]}}
    return [
        {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    ]


def opencode(call, text):
    delta = {"content": text}
    if call:
        function = {"name": call["name"], "arguments": json.dumps(call["arguments"])}
        delta = {"tool_calls": [{"index": 0, "id": call["id"], "function": function}]}
    ending = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
    return [{"choices": [{"index": 0, "delta": delta}]}, {"choices": [ending]}]


EVENTS = {"claude": claude, "codex": codex, "gemini": gemini, "opencode": opencode}
SHELLS = {
    "claude": ("Bash", "command"),
    "codex": ("exec_command", "cmd"),
    "gemini": ("run_shell_command", "command"),
    "opencode": ("bash", "command"),
}
LOADERS = {
    "claude": ("Skill", "skill"),
    "gemini": ("activate_skill", "name"),
    "opencode": ("skill", "name"),
}


class Provider:
    """`model` takes a request's text, and gives a reply, a tool call or an HTTP status."""

    def __init__(self, client):
        self.client = client
        self.model = lambda request: "Done."
        self.requests = []

    def shell(self, command):
        return self._call(*SHELLS[self.client], command)

    def load(self, skill):
        if self.client == "codex":
            return self.shell(f"cat .agents/skills/{skill}/SKILL.md")
        return self._call(*LOADERS[self.client], skill)

    def _call(self, tool, parameter, value):
        return {"id": f"call_{len(self.requests)}", "name": tool, "arguments": {parameter: value}}

    def _respond(self, request):
        self.requests.append(request)
        reply = self.model(request)
        if isinstance(reply, int):
            error = {"error": {"code": reply, "message": "Service unavailable"}}
            return reply, "application/json", json.dumps(error)
        call, text = (None, reply) if isinstance(reply, str) else (reply, "")
        lines = []
        for event in EVENTS[self.client](call, text):
            name = f"event: {event['type']}\n" if "type" in event else ""
            lines.append(f"{name}data: {json.dumps(event)}\n\n")
        return 200, "text/event-stream", "".join(lines)

    def __enter__(self):
        respond = self._respond

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = self.rfile.read(int(self.headers["Content-Length"])).decode()
                status, kind, body = respond(request)
                self.send_response(status)
                self.send_header("Content-Type", kind)
                self.end_headers()
                self.wfile.write(body.encode())

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()
