"""A search tool: BM25 over the benchmark's own passages, or a SearXNG server."""

import json

import aiohttp

from wikiskill.core.errors import InputError, RunError
from wikiskill.core.task import Task
from wikiskill.environments import EnvironmentContext
from wikiskill.environments.toolbox import Toolbox
from wikiskill.util.bm25 import BM25
from wikiskill.util.text import one_line

RESULTS = 3
RESULT_CHARS = 1200


class Search(Toolbox):
    """An environment that gives the agent one tool, a keyword search."""

    instructions = "Search as often as you need, then finish with a short answer and nothing else."

    def __init__(self, task: Task, context: EnvironmentContext) -> None:
        super().__init__(task.input, [self.search])
        self._context = context
        self._corpus = task.hidden.get("passages")
        if not self._corpus and not context.search_url:
            raise InputError(
                "These tasks need live search. Set `search_url` in wikiskill.yaml to a "
                "SearXNG server."
            )

    async def search(self, query: str) -> str:
        """Find passages about a few keywords."""
        found = self._local(self._corpus, query) if self._corpus else await self._live(query)
        return "\n\n".join(one_line(passage, RESULT_CHARS) for passage in found) or "No result."

    def _local(self, corpus: str, query: str) -> list[str]:
        if corpus not in self._context.shared:
            texts = json.loads((self._context.root / corpus).read_bytes())
            self._context.shared[corpus] = texts, BM25(texts)
        passages, index = self._context.shared[corpus]
        return [passages[position] for position in index.top(query, RESULTS)]

    async def _live(self, query: str) -> list[str]:
        url = f"{str(self._context.search_url).rstrip('/').removesuffix('/search')}/search"
        try:
            async with (
                aiohttp.ClientSession(
                    timeout=aiohttp.ClientTimeout(total=30), raise_for_status=True
                ) as session,
                session.get(url, params={"q": query or "?", "format": "json"}) as response,
            ):
                found = await response.json()
                results = found["results"][: 2 * RESULTS]
        except (aiohttp.ClientError, TimeoutError, ValueError, KeyError) as error:
            raise RunError(
                f"The search at {url} failed ({type(error).__name__}). Check that SearXNG is "
                "up and "
                "lists json under search.formats; the same command resumes."
            ) from None
        if not results and (blocked := found.get("unresponsive_engines")):
            raise RunError(
                f"The search at {url} found nothing, as its engines did not answer: "
                f"{one_line(str(blocked))}. Once they do, the same command resumes."
            )
        return [
            f"{hit.get('title')} ({hit.get('url')}): {hit.get('content', '')}" for hit in results
        ]
