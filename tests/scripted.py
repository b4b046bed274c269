"""A scripted OpenAI-compatible server on loopback, and the small world that it plays.

A ticket names a topic. The agent knows a topic's desk only if its prompt holds the rule.
Every reply depends on the request alone, so a resumed run gets the same ones.
"""

import asyncio
import json
import re
import socket
import threading

from aiohttp import web

DESKS = {"refund": "billing", "crash": "engineering", "login": "accounts", "parcel": "shipping"}
BROAD = "Send every ticket to billing."


def tickets(count=40):
    topics = list(DESKS)
    return [
        {"id": f"T-{1000 + n}", "text": f"Ticket {n} is about a {topic}", "label": DESKS[topic]}
        for n in range(count)
        for topic in [topics[n % len(topics)]]
    ]


def rule(topic):
    return f"- A {topic} goes to {DESKS[topic]}."


def route(skills, ticket):
    known = [desk for topic, desk in DESKS.items() if topic in ticket and rule(topic) in skills]
    return known[0] if known else "billing"


def completion(content=None, calls=(), ending="stop", **extra):
    message = {"role": "assistant", "content": content, **extra}
    if calls:
        message["tool_calls"] = [
            {
                "id": f"c{n}",
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(args)},
            }
            for n, (name, args) in enumerate(calls)
        ]
    usage = {"prompt_tokens": 100, "completion_tokens": 10}
    return {"choices": [{"message": message, "finish_reason": ending}], "usage": usage}


def calling(name, /, **arguments):
    return completion(calls=[(name, arguments)])


def finish(**proposal):
    return calling("finish", proposal=proposal)


def create(body, name="routing", **more):
    text = f"---\nname: {name}\ndescription: Routes tickets.\n---\n\n{body}"
    return finish(
        action="create", name=name, skill_md=text, purpose_md="Tickets go astray.", **more
    )


def append(line, name="routing"):
    return finish(action="patch", name=name, edits=[{"op": "append", "content": line}])


def writing(text):
    return json.dumps({"description": "Routes tickets.", "instructions": text})


def prompt_of(body):
    return "\n".join(message["content"] or "" for message in body["messages"])


def role_of(body):
    opening = body["messages"][0]["content"]
    if opening.startswith("Reply with the word OK"):
        return "check"
    if opening.startswith("Write a skill"):
        return "writer"
    return next((r for r in ("curator", "proposer") if f"You are the {r}" in opening[:40]), "agent")


def iteration_of(body):
    """The number of the iteration that a proposer is in, read off what it is shown."""
    return 1 + max(
        map(int, re.findall(r"Iteration (\d+):", body["messages"][1]["content"])), default=0
    )


def agent(body):
    return route(body["messages"][0]["content"], body["messages"][-1]["content"])


def curator(body):
    failed = re.findall(r"Trace (\S+): failed", prompt_of(body))
    page = {
        "name": "wrong_desk",
        "content": "# Wrong desk\n\nTickets go to billing.",
        "traces": failed[:2],
    }
    reply = {
        "create_patterns": [page],
        "update_patterns": [],
        "update_index": "- [wrong_desk](patterns/wrong_desk.md): The agent guesses billing.",
        "append_log": "The agent guesses.",
    }
    return json.dumps(reply)


def proposer(body):
    """The paper's story: a broad skill first, and exact rules once that has been rejected."""
    briefing = body["messages"][1]["content"]
    if len(body["messages"]) == 2:
        return calling("read_file", path="wiki/patterns/wrong-desk.md")
    if "rejected" not in briefing:
        return create(BROAD)
    skills = briefing.partition("Best validation")[0]
    taken = skills + body["messages"][0]["content"]  # That lists the owner's vetoes.
    missing = next(rule(topic) for topic in list(DESKS)[1:] if rule(topic) not in taken)
    return append(missing) if "skills/routing" in skills else create(missing)


class Server:
    """Set `agent`, `curator`, `proposer`, `writer` or `fault`. Each takes a request's body."""

    def __init__(self):
        self.agent, self.curator, self.proposer = agent, curator, proposer
        self.check = lambda body: "OK"
        self.writer = lambda body: writing("Route each ticket with care.")
        self.fault = lambda body: None
        self.latency, self.key = 0, None
        self.requests, self.keys = [], set()
        self.in_flight = self.most_in_flight = 0

    def seen(self, role):
        return [body for body in self.requests if role_of(body) == role]

    async def _handle(self, request):
        body = await request.json() if request.method == "POST" else dict(request.query)
        self.requests.append(body)
        self.keys.add(request.headers.get("Authorization"))
        if self.key and request.headers.get("Authorization") != f"Bearer {self.key}":
            given = request.headers.get("Authorization")
            return web.json_response({"error": {"message": f"Bad key: {given}"}}, status=401)
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            await asyncio.sleep(self.latency)
            reply = self.fault(body) or getattr(self, role_of(body))(body)
            if reply == "<hang>":
                await asyncio.sleep(2)
        finally:
            self.in_flight -= 1
        if reply in ("<drop>", "<hang>") and request.transport:
            request.transport.abort()
        if isinstance(reply, tuple):
            return web.json_response(reply[1], status=reply[0], headers=dict(reply[2:]))
        return web.json_response(completion(reply) if isinstance(reply, str) else reply)

    def __enter__(self):
        listener = socket.create_server(("127.0.0.1", 0), backlog=512)
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        self._loop = asyncio.new_event_loop()
        app = web.Application(client_max_size=10**8)
        app.router.add_route("*", "/{path:.*}", self._handle)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        self._loop.run_until_complete(self._runner.setup())
        self._loop.run_until_complete(web.SockSite(self._runner, listener).start())
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *error):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
