"""One JSON request to a model server, with its faults sorted."""

import json
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
from pydantic import Field, PrivateAttr, SecretStr

from wikiskill.core.errors import RunError, TransientError
from wikiskill.models.base import OwnChatModel
from wikiskill.models.faults import UnansweredError, from_status
from wikiskill.util.text import one_line


class HttpChatModel(OwnChatModel):
    """The base of the chat models that post JSON to a server."""

    model: str
    url: str
    key: SecretStr | None = None
    timeout: float = 300
    headers: dict[str, str] = Field(default_factory=dict, repr=False)
    extra_body: dict[str, Any] = Field(default_factory=dict)
    _session: aiohttp.ClientSession | None = PrivateAttr(None)

    def refused(self, body: dict[str, Any], message: str) -> RunError | None:
        """A chance to learn from a request that the server would not take."""
        return None

    async def post(self, body: dict[str, Any], url: str = "") -> Any:
        if self._session is None:
            self._session = self._connect()
        sent, url = body | self.extra_body, url or self.url
        try:
            async with self._session.post(url, json=sent, allow_redirects=False) as response:
                status = response.status
                text = (await response.read()).decode(errors="replace")
        except aiohttp.ClientHttpProxyError as error:
            raise from_status(error.status, f"the proxy refused: {error.message}") from None
        except aiohttp.InvalidURL:
            raise RunError("its address, or the proxy's, is not valid. Check HTTPS_PROXY") from None
        except aiohttp.ClientConnectorError as error:
            raise TransientError(f"cannot reach {self.url} ({error.os_error})") from None
        except TimeoutError:
            raise UnansweredError(f"no reply within {self.timeout:g} s") from None
        except aiohttp.ClientError as error:
            raise UnansweredError(f"the connection dropped ({type(error).__name__})") from None
        if status == 200:
            try:
                reply = json.loads(text)
            except ValueError:
                raise TransientError(f"the reply is not JSON: {one_line(text)}") from None
            fault = reply.get("error") if isinstance(reply, dict) else None
            if not fault:
                return reply
            code = str(fault.get("code")) if isinstance(fault, dict) else ""
            status = int(code) if code.isdigit() else 502
        learned = self.refused(body, text) if status in (400, 422, 500, 501) else None
        raise learned or from_status(status, text, response.headers.get("Retry-After"))

    def _connect(self) -> aiohttp.ClientSession:
        parts = urlsplit(self.url)
        direct = parts.hostname in ("localhost", "127.0.0.1") or proxy_bypass(parts.netloc)
        proxy = None if direct else getproxies().get(parts.scheme)
        headers = {}
        if self.key:
            headers["Authorization"] = f"Bearer {self.key.get_secret_value()}"
            if "api-version=" in parts.query:  # Azure's deployments.
                headers["api-key"] = self.key.get_secret_value()
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(total=self.timeout),
            headers=headers | self.headers,
            proxy=f"http://{proxy}" if proxy and "://" not in proxy else proxy,
        )

    async def aclose(self) -> None:
        if self._session:
            await self._session.close()
            self._session = None
