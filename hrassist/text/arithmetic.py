"""Exact arithmetic on rationals. The text is parsed and walked, never executed."""

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping
from fractions import Fraction

from hrassist.errors import Refusal
from hrassist.text import numbers

MAX_CHARACTERS = 500
MAX_DEPTH = 60
MAX_BITS = 20_000
MAX_RESULT = 10**30

OPERATORS: dict[type, Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
SYMBOLS = str.maketrans({"×": "*", "÷": "/", "−": "-", "^": "**", "\n": " "})
LITERAL = re.compile(r"\d+\.?\d*|\.\d+")
# Inside min(…) and the like a comma separates arguments; elsewhere it groups thousands.
GROUPED = re.compile(r"(?<![\d.])\d{1,3}(?:,\d{3})+(?!\d)")
PERCENTAGE = re.compile(r"(\d+(?:\.\d+)?)\s*%(?!\s*\d)")
ONLY_ARITHMETIC = "I only work out arithmetic: numbers, + - * / ^ %, brackets, min, max, round, floor and ceil."


class Expression:
    """Refuses, on construction, anything that is not arithmetic over numbers and names."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_CHARACTERS:
            raise Refusal(f"The sum is longer than {MAX_CHARACTERS} characters.")
        source = text.translate(SYMBOLS).strip()
        if not re.search(r"[a-z]\s*\(", source):
            source = GROUPED.sub(lambda match: match[0].replace(",", ""), source)
        elif GROUPED.search(source):
            raise Refusal(
                "Inside a function, write numbers without commas and put a space after each argument's comma."
            )
        self._source = PERCENTAGE.sub(r"(\1/100)", source)
        self.names: list[str] = []
        try:
            self.tree = ast.parse(self._source, mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise Refusal(ONLY_ARITHMETIC) from None
        self._check(self.tree, 0)

    def evaluate(self, values: Mapping[str, Fraction] | None = None, node: ast.expr | None = None) -> Fraction:
        """The value of the whole expression, or of one of its nodes."""
        values = values or {}
        if missing := [name for name in self.names if name not in values]:
            raise Refusal(f"“{missing[0]}” is not a number. {ONLY_ARITHMETIC}")
        try:
            result = self._value(node or self.tree, values)
        except ZeroDivisionError:
            raise Refusal("That divides by zero.") from None
        if abs(result) >= MAX_RESULT:
            raise Refusal("That number is too large for me to work out.")
        return result

    def show(self, names: Mapping[str, str], node: ast.expr | None = None) -> str:
        """The expression for people to read, with each name replaced by its text."""
        match node := node or self.tree:
            case ast.Name(id=name):
                return names[name]
            case ast.BinOp(ast.Constant() as share, ast.Div(), ast.Constant(value=100)):
                return f"{self.show(names, share)}%"
            case ast.BinOp(left, op, right):
                sign = {ast.Add: "+", ast.Sub: "−", ast.Mult: "×", ast.Div: "÷", ast.Pow: "^"}[type(op)]
                wrap_left = _binding(left) < _binding(node) or (sign == "^" and _binding(left) == _binding(node))
                wrap_right = _binding(right) < _binding(node) + (sign in "−÷")
                sides = [(self.show(names, left), wrap_left), (self.show(names, right), wrap_right)]
                return f" {sign} ".join(f"({text})" if wrap else text for text, wrap in sides)
            case ast.UnaryOp(op, operand):
                text = self.show(names, operand)
                return ("−" if isinstance(op, ast.USub) else "") + (f"({text})" if _binding(operand) < 3 else text)
            case ast.Call(func=ast.Name(id=function), args=arguments):
                texts = [self.show(names, argument) for argument in arguments]
                if function in ("min", "max"):
                    return f"(the {'lower' if function == 'min' else 'higher'} of {' and '.join(texts)})"
                return f"{function}({', '.join(texts)})"
        return numbers.plain(self._literal(node), 12)

    def _check(self, node: ast.expr, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise Refusal(f"The sum is nested more than {MAX_DEPTH} deep.")
        children: list[ast.expr] = []
        match node:
            case ast.Constant():
                self._literal(node)
            case ast.Name(id=name):
                self.names += [] if name in self.names else [name]
            case ast.BinOp(left, op, right) if type(op) in OPERATORS or isinstance(op, ast.Pow):
                children = [left, right]
            case ast.UnaryOp(ast.USub() | ast.UAdd(), operand):
                children = [operand]
            case (
                ast.Call(ast.Name("min" | "max"), [_, _, *_] as children, [])
                | ast.Call(ast.Name("round"), [_] | [_, _] as children, [])
                | ast.Call(ast.Name("floor" | "ceil"), [_] as children, [])
            ):
                pass
            case _:
                raise Refusal(ONLY_ARITHMETIC)
        for child in children:
            self._check(child, depth + 1)

    def _literal(self, node: ast.expr) -> Fraction:
        # From the text, because the parser has already turned 0.1 into a float.
        written = ast.get_source_segment(self._source, node) or ""
        if not LITERAL.fullmatch(written):
            raise Refusal(ONLY_ARITHMETIC)
        return Fraction(written)

    def _value(self, node: ast.expr, values: Mapping[str, Fraction]) -> Fraction:
        match node:
            case ast.Name(id=name):
                return values[name]
            case ast.UnaryOp(op, operand):
                return self._value(operand, values) * (-1 if isinstance(op, ast.USub) else 1)
            case ast.BinOp(left, op, right):
                return OPERATORS.get(type(op), _power)(self._value(left, values), self._value(right, values))
            case ast.Call(func=ast.Name(id=function), args=arguments):
                return _apply(function, [self._value(argument, values) for argument in arguments])
        return self._literal(node)


def _binding(node: ast.expr) -> int:
    match node:
        case ast.BinOp(ast.Constant(), ast.Div(), ast.Constant(value=100)):
            return 4
        case ast.BinOp(op=ast.Add() | ast.Sub()):
            return 1
        case ast.BinOp(op=ast.Mult() | ast.Div()) | ast.UnaryOp():
            return 2
        case ast.BinOp():
            return 3
    return 4


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    if exponent.denominator != 1:
        raise Refusal("I only work out whole powers, since others are not exact.")
    if abs(exponent) * (base.numerator.bit_length() + base.denominator.bit_length()) > MAX_BITS:
        raise Refusal("That number is too large for me to work out.")
    return base ** int(exponent)


def _apply(function: str, arguments: list[Fraction]) -> Fraction:
    if function in ("min", "max"):
        return min(arguments) if function == "min" else max(arguments)
    if function == "round":
        places = arguments[1] if len(arguments) > 1 else 0
        if places not in range(13):
            raise Refusal("I round to between 0 and 12 decimal places.")
        return Fraction(numbers.rounded(arguments[0], int(places)))
    return Fraction(math.floor(arguments[0]) if function == "floor" else math.ceil(arguments[0]))
