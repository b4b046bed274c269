"""The settings in `wikiskill.yaml`. Flags and docs/settings.md are derived from them."""

import difflib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from wikiskill.core.errors import InputError
from wikiskill.util import yamlish

FORMAT = 1
FILE_NAME = "wikiskill.yaml"
ROLES = ("model", "optimizer", "judge")


@dataclass(frozen=True)
class Flag:
    """The word that stands for a setting's value in `--help`. None: it has no flag."""

    metavar: str | None


class Section(BaseModel):
    """A part of a settings file: frozen, and strict about unknown names."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        use_attribute_docstrings=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,
    )

    @field_validator("base_url", "search_url", check_fields=False)
    @classmethod
    def _plain_url(cls, url: str | None) -> str | None:
        parts = urlsplit(url or "")
        if url and (parts.scheme not in ("http", "https") or not parts.hostname):
            raise ValueError("give a full address, such as http://localhost:8000/v1")
        if parts.password or "key=" in parts.query.lower():
            raise ValueError("a key in the address would be saved; put it in OPENAI_API_KEY")
        return url


class Price(Section):
    """What a model, or a run of the user's agent, costs."""

    input: float = Field(default=0, ge=0)
    """Dollars for a million input tokens."""
    output: float = Field(default=0, ge=0)
    """Dollars for a million output tokens."""
    cached_input: float | None = Field(default=None, ge=0)
    """Dollars for a million input tokens that are read from the provider's cache."""
    cache_write: float | None = Field(default=None, ge=0)
    """Dollars for a million input tokens that are written to it."""
    call: float = Field(default=0, ge=0)
    """Dollars for each call, or for each run of your own agent."""


class Role(Section):
    """The model that plays one part: the agent, the optimizer or the judge."""

    spec: str | None = None
    """`openai:NAME`, `ollama:NAME`, `local:REPO_OR_GGUF`, `PROVIDER:NAME` or a client."""
    base_url: str | None = None
    """This role's server, if not the shared `base_url`."""
    key_variable: str | None = Field(default=None, pattern=r"^[A-Z_][A-Z0-9_]*$")
    """The name of the environment variable that holds this role's key."""
    temperature: float | None = Field(default=None, ge=0)
    """Default: 0 for the agent and the judge, 0.7 for the optimizer. `null` sends none."""
    max_tokens: int | None = Field(default=None, gt=0)
    """The longest reply. Default: a quarter of the context, at most 8,192."""
    context: int | None = Field(default=None, ge=1024)
    """Tokens that the model can hold. Default: 8,192 for `local:` and `ollama:`, else 64,000."""
    small: bool | None = None
    """Use the prompts for small models. Default: yes up to a context of 8,192."""
    tools: Literal["auto", "json"] = "auto"
    """`json` never tries native tool calls."""
    reasoning: bool | str | None = None
    """`true`, `false` or an effort such as `low`. Default: the model's own."""
    api: Literal["responses", "chat"] | None = None
    """For `openai:` and `azure_openai:`. Default: `responses` at OpenAI, and `chat` elsewhere."""
    extra_headers: dict[str, str] = Field(default_factory=dict)
    """Sent with each request. `$NAME` in a value is read from the environment."""
    extra_body: dict[str, Any] = Field(default_factory=dict)
    """More fields for each request."""
    timeout: float = Field(default=300, gt=0)
    """Seconds for one request."""
    price: Price | None = None
    """`input`, `output` (dollars a million tokens) and `call`. Default: from genai-prices."""

    @model_validator(mode="before")
    @classmethod
    def _from_spec(cls, value: Any) -> Any:
        return {"spec": value} if isinstance(value, str) else value

    @property
    def headers(self) -> dict[str, str]:
        return {name: os.path.expandvars(value) for name, value in self.extra_headers.items()}

    @property
    def header_variables(self) -> list[str]:
        return re.findall(r"\$\{?(\w+)", " ".join(self.extra_headers.values()))


class Settings(Section):
    """Everything that a user can set. Each field is a YAML key, a keyword argument and a flag."""

    format: Annotated[int, Flag(None)] = FORMAT
    """The workspace format."""
    tasks: Annotated[str | None, Flag("FILE")] = None
    """The task file: CSV, TSV, xlsx, JSON, JSON Lines or YAML. Or another tool's evals."""
    input: Annotated[str | None, Flag("COLUMN")] = None
    """The column that holds the task, or several joined by commas."""
    answer: Annotated[str | None, Flag("COLUMN")] = None
    """The column that holds the right answer."""
    sheet: str | None = None
    """The sheet to read in a workbook that has several."""
    encoding: str | None = None
    """The task file's encoding, if not Unicode or Windows-1252."""
    instruction: Annotated[str, Flag("TEXT")] = ""
    """What the agent is asked to do with each task."""
    benchmark: str | None = None
    """A bundled benchmark, or the path of a benchmark's YAML file."""
    data: Annotated[str | None, Flag("DIR")] = None
    """The folder with a benchmark's data, or with the clones that SWE-bench rows name."""
    limit: int | None = Field(default=None, ge=1)
    """Use at most this many tasks of each split."""
    grader: str | None = None
    """`label`, `exact`, `contains`, `regex`, `numeric`, `f1`, `json`, `math`, `judge`,
    `command:COMMAND` or `module:function`. Default: chosen from the answers, or `checks` or
    `judged-checks` for tasks that bring their own."""
    rubric: Annotated[str, Flag("TEXT")] = ""
    """What the `judge` grader looks for."""
    tolerance: float = Field(default=1e-6, ge=0)
    """The relative error that the `numeric` grader allows."""
    model: Annotated[Role, Flag("SPEC")] = Role()
    """The agent's model: `openai:NAME`, `ollama:NAME`, `local:REPO_OR_GGUF` or `PROVIDER:NAME`."""
    optimizer: Annotated[Role, Flag("SPEC")] = Role()
    """The curator's and the proposer's model. Default: the agent's."""
    judge: Annotated[Role, Flag("SPEC")] = Role()
    """The model that grades, or plays a customer. Default: the optimizer."""
    base_url: Annotated[str | None, Flag("URL")] = None
    """The server for roles that name none."""
    agent: Annotated[str | None, Flag("COMMAND")] = None
    """A command, `module:object`, `claude`, `codex`, `gemini`, `opencode`, `tools` or `state`.
    Default: one model call."""
    agent_args: Annotated[str, Flag("TEXT")] = ""
    """More arguments for a coding client, such as `--allowedTools Bash`."""
    agent_price: Annotated[Price | None, Flag(None)] = None
    """What a run of your own agent costs, as `call: DOLLARS`. `max_cost` needs it."""
    agent_timeout: Annotated[float, Flag("SECONDS")] = Field(default=600, gt=0)
    """Seconds for one run of a command or a client."""
    environment: str | None = None
    """What the `tools` and `state` agents act on. Default: a fresh folder with a shell."""
    search_url: Annotated[str | None, Flag("URL")] = None
    """A SearXNG server for the `search` environment."""
    max_steps: int = Field(default=30, ge=1)
    """Actions for one task, unless the environment has a limit of its own."""
    sandbox: bool = True
    """Run model-written commands under bubblewrap."""
    adapt: bool = False
    """Let the `state` agent write provisional rules after repeated failures."""
    skill: Annotated[list[str], Flag("PATH")] = Field(default_factory=list)
    """A skill's folder to start from, or a folder of them. Repeatable."""
    examples: bool = True
    """Let skills carry worked examples from training tasks."""
    skill_budget: int = Field(default=24_000, ge=1)
    """Characters of skills in one prompt; past it, skills are chosen for each task."""
    retrieval: Literal["bm25", "embeddings", "load"] = "bm25"
    """How skills are chosen past that budget."""
    wiki: Literal["optimizer", "none", "both"] = "optimizer"
    """Who reads the wiki. `none` and `both` are the paper's ablations."""
    wiki_budget: int = Field(default=60_000, ge=2000)
    """Characters of active wiki; past it, the wiki is compacted."""
    log_batches: int = Field(default=10, ge=0)
    """The most batches of imported conversations that the curator reads before an iteration."""
    review: bool = False
    """Let a candidate that wins wait for `wikiskill review`."""
    strategy: str = "wikiskill"
    """`wikiskill`, `trace2skill`, `evoskill`, `skillopt`, `one-shot`, `few-shot`, `none` or
    `module:object`."""
    candidates: int = Field(default=1, ge=1, le=8)
    """Drafts for each iteration. They race on training tasks, and the winner is validated."""
    controls: bool = False
    """Also score `few-shot` and `one-shot` on the test split, to show what the loop added."""
    shots: int | None = Field(default=None, ge=1)
    """How many examples the `few-shot` control pastes in. Default: as many as fit."""
    max_skill_chars: int = Field(default=20_000, ge=100)
    """The most characters of instructions that a proposal may give a skill."""
    gate: Literal["strict", "confident", "no-regression"] = "strict"
    """What a candidate must show on the validation split."""
    repeats: int = Field(default=1, ge=1)
    """Runs of each validation and test task, for noisy agents."""
    batch: int = Field(default=100, ge=1)
    """The most training tasks to run in one iteration, drafts' trials aside."""
    futility: bool = False
    """Stop validating a candidate once a win is under 5% likely."""
    exhaustive: bool = False
    """The paper's procedure: every training and validation task, afresh, in each iteration."""
    seed: int = 0
    """Decides the split and every sample."""
    concurrency: int = Field(default=8, ge=1, le=1024)
    """Tasks in flight."""
    retries: int = Field(default=8, ge=0)
    """Further tries of a request after a passing fault."""
    max_error_share: float = Field(default=0.2, ge=0, le=1)
    """The share of a split on which the agent may crash, or be refused, before the run stops."""
    iterations: int = Field(default=8, ge=0)
    """Iterations in total for this workspace."""
    max_calls: int | None = Field(default=None, ge=0)
    """Requests in total for this workspace, over all roles."""
    max_cost: Annotated[float | None, Flag("DOLLARS")] = Field(default=None, ge=0)
    """Dollars in total for this workspace, over all roles."""
    max_run_calls: int | None = Field(default=None, ge=0)
    """Requests for one run of a command, over all roles."""
    max_run_cost: Annotated[float | None, Flag("DOLLARS")] = Field(default=None, ge=0)
    """Dollars for one run of a command, over all roles."""
    max_rollouts: int | None = Field(default=None, ge=0)
    """Training and validation rollouts in total, for comparisons at an equal budget."""

    @field_validator("skill", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    def role(self, name: str) -> Role:
        """A role with its defaults filled in, from the role before it if it names no model."""
        fields = getattr(self, name).model_dump(exclude_defaults=True)
        if "spec" not in fields and name != "model":
            earlier = self.role(ROLES[ROLES.index(name) - 1])
            moved = {"key_variable", "extra_headers"} if "base_url" in fields else set()
            fields = earlier.model_dump(exclude={"temperature", *moved}, exclude_none=True) | fields
        if "temperature" not in getattr(self, name).model_fields_set:
            fields["temperature"] = 0.7 if name == "optimizer" else 0.0
        provider = fields.get("spec", "").partition(":")[0]
        if provider in ("openai", "ollama"):
            fields.setdefault("base_url", self.base_url)
        if provider == "openai":
            fields.setdefault("key_variable", self._default_key(name, fields["base_url"]))
        return Role(**fields)

    def _default_key(self, name: str, url: str | None) -> str:
        """OPENAI_API_KEY goes to one server only: OpenAI's if it is used, else the first named."""
        urls, spec, own_url = [], "", None
        for role in (getattr(self, name) for name in ROLES):
            own_url = role.base_url or (None if role.spec else own_url)
            if (spec := role.spec or spec).startswith("openai:"):
                urls.append(own_url or self.base_url)
        official = [u for u in (*urls, url) if not u or urlsplit(u).hostname == "api.openai.com"]
        owns_it = url in official if official else url == urls[0]
        return "OPENAI_API_KEY" if owns_it else f"{name.upper()}_API_KEY"

    def updated(self, changes: Mapping[str, Any], source: str = "the settings") -> "Settings":
        values = self.model_dump(exclude_unset=True)
        for name, value in changes.items():
            if name in ROLES and isinstance(value, str | dict):
                role = {"spec": value} if isinstance(value, str) else value
                value = _carried_over(values.get(name, {}), role.get("spec")) | role
            values[name] = value
        try:
            return Settings.model_validate(values)
        except ValidationError as error:
            problems = "; ".join(_explain(problem) for problem in error.errors())
            raise InputError(f"Fix {source}: {problems}.") from None

    def to_yaml(self, old_text: str = "") -> str:
        """Only the settings that changed are rewritten, so the user's comments stay."""
        values = {"format": FORMAT} | self.model_dump(exclude_unset=True)
        text = old_text.rstrip() + "\n"
        old = next(iter(yamlish.load_all(text)), None) or {}
        for name, value in values.items():
            if old.get(name) != value:
                entry = yamlish.dump({name: value})
                block = re.compile(rf"(?m)^{name}:.*\n(?:\n*[ -].*\n)*")
                text = block.sub(entry.replace("\\", r"\\"), text) if name in old else text + entry
        try:
            if Settings().updated(yamlish.load_all(text)[0]) == self.updated({"format": FORMAT}):
                return text.lstrip()
        except (ValueError, InputError):
            pass
        return yamlish.dump(values)


def _carried_over(role: dict[str, Any], new_spec: Any) -> dict[str, Any]:
    """Another model has another price, and another provider must not get this one's key."""
    old, new = role.get("spec"), str(new_spec)
    if not old or new_spec in (None, old):
        return role
    if old.partition(":")[0] != new.partition(":")[0]:
        return {}
    return {name: value for name, value in role.items() if name != "price"}


def _explain(problem: Any) -> str:
    name = ".".join(map(str, problem["loc"]))
    if problem["type"] != "extra_forbidden":
        return f"{name}: {problem['msg'].removeprefix('Value error, ')}"
    known = Role.model_fields if "." in name else Settings.model_fields
    close = difflib.get_close_matches(str(problem["loc"][-1]), known, 1)
    return f"there is no setting '{name}'" + (f" (did you mean '{close[0]}'?)" if close else "")
