"""What the retail and the airline tools share."""

import ast
import operator
from collections.abc import Callable
from typing import Any

from wikiskill.environments.toolbox import RefusedError

_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
}


def require(condition: object, refusal: str) -> None:
    if not condition:
        raise RefusedError(refusal)


class Domain:
    """The base of a tau-bench domain: its database, and the tools that every domain has.

    Every public method is a tool. Each checks all it needs before it changes anything.
    """

    def __init__(self, database: dict[str, Any]) -> None:
        self.database = database

    def _tools(self) -> list[Callable[..., Any]]:
        return [getattr(self, name) for name in dir(type(self)) if not name.startswith("_")]

    def _find(self, table: str, key: str) -> Any:
        require(key in self.database[table], f"{key} is not among the {table}.")
        return self.database[table][key]

    def _method(self, user_id: str, method_id: str) -> Any:
        methods = self._find("users", user_id)["payment_methods"]
        require(method_id in methods, f"the customer has no payment method {method_id}.")
        return methods[method_id]

    def get_user_details(self, user_id: str) -> Any:
        """Get a customer's profile."""
        return self._find("users", user_id)

    def calculate(self, expression: str) -> str:
        """Work out arithmetic with + - * / and brackets."""
        try:
            return str(round(_value(ast.parse(expression[:500].strip(), mode="eval").body), 2))
        except (SyntaxError, KeyError, ValueError, ArithmeticError):
            raise RefusedError("that is not plain arithmetic.") from None

    def transfer_to_human_agents(self, summary: str) -> str:
        """Hand the customer to a person, if the request is beyond your tools and policy."""
        return "Transferred."


def _value(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=int() | float() as number):
            return float(number)
        case ast.UnaryOp():
            return _OPERATORS[type(node.op)](_value(node.operand))
        case ast.BinOp():
            return _OPERATORS[type(node.op)](_value(node.left), _value(node.right))
    raise ValueError
