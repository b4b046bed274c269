"""The flags that stand for settings, derived from `Settings` when a command needs them."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, Literal, get_args, get_origin

import typer
from typer.core import TyperCommand

FLAG_NAMES = "setting_flags"


def with_settings(*names: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command's `**settings` the flags of these settings, or of all of them."""

    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        parameters = inspect.signature(function).parameters.values()
        own = [parameter for parameter in parameters if parameter.kind != parameter.VAR_KEYWORD]
        vars(function).update({"__signature__": inspect.Signature(own), FLAG_NAMES: names})
        return function

    return decorate


class SettingsCommand(TyperCommand):
    """Adds its settings' flags on first use, so that `wikiskill --help` need not load pydantic."""

    @property
    def params(self) -> list[Any]:
        if FLAG_NAMES in vars(self.callback):
            complete = _command_with_flags(vars(self.callback)["__wrapped__"])
            self._params: list[Any] = complete.params
            self.callback = complete.callback
        return self._params

    @params.setter
    def params(self, own: list[Any]) -> None:
        self._params = own


def _command_with_flags(function: Callable[..., None]) -> Any:
    """Typer makes options only from a signature, so this writes one for it."""
    names = vars(function)[FLAG_NAMES]
    flags = [flag for flag in setting_flags() if flag.name in names or not names]
    parameters = [*inspect.signature(function).parameters.values(), *flags]

    def command(**arguments: Any) -> None:
        function(**arguments)

    vars(command)["__signature__"] = inspect.Signature(parameters)
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.command()(command)
    return typer.main.get_command(app)


@cache
def setting_flags() -> list[inspect.Parameter]:
    from wikiskill.core.settings import Flag, Settings

    annotations: dict[str, Any] = {}
    for name, field in Settings.model_fields.items():
        kind, metavar = _value_type(field.annotation)
        declared = next((item for item in field.metadata if isinstance(item, Flag)), Flag(metavar))
        if declared.metavar is None:
            continue
        text = " ".join((field.description or "").replace("`", "").split())
        if isinstance(field.default, str | int | float) and field.default not in ("", False):
            text += f" Default: {field.default}."
        option = typer.Option(metavar=declared.metavar or None, help=text)
        annotations[name] = Annotated[kind | None, option]
    # The one flag that sets a field inside a role.
    option = typer.Option(metavar="URL", help="The optimizer's server, if not --base-url.")
    annotations["optimizer_base_url"] = Annotated[str | None, option]
    return [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in annotations.items()
    ]


def _value_type(annotation: Any) -> tuple[Any, str]:
    """What the command line parses, and its usual metavar. `Settings` checks the rest."""
    if get_origin(annotation) is Literal:
        return str, "|".join(get_args(annotation))
    if get_origin(annotation) is list:
        return list[str], "NAME"
    kinds = get_args(annotation) or (annotation,)
    for kind, metavar in ((bool, ""), (int, "N"), (float, "NUMBER")):
        if kind in kinds:
            return kind, metavar
    return str, "NAME"
