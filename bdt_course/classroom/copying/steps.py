"""What code computes, step by step, whatever its names, its layout and the order of its lines.

A variable stands for the expression that it was given, so adding or inlining one changes nothing. An element of an
array stands for the array, so a loop, a comprehension and a NumPy expression take the same steps.
"""

import ast
from typing import NamedTuple

_SPELLINGS = {
    "min": "minimum",
    "max": "maximum",
    "range": "arange",
    "abs": "absolute fabs",
    "len": "size",
    "concatenate": "hstack",
    "Mod": "mod remainder",
    "Pow": "pow power",
    "And": "BitAnd logical_and",
    "Or": "BitOr logical_or",
    "MatMult": "dot matmul inner average",
}
_SYNONYMS = {other: name for name, others in _SPELLINGS.items() for other in others.split()}
_CONVERSIONS = {"array", "asarray", "list", "tuple", "float", "copy"}
_MIRRORED = {"Gt": "Lt", "GtE": "LtE"}
_MOST_TERMS = 12


class Step(NamedTuple):
    """Hashes of an operation alone, with its operands, with theirs, and with all that lies beneath."""

    alone: int
    near: int
    far: int
    whole: int
    label: str
    operands: tuple["Step", ...] = ()


def _leaf(label: str) -> Step:
    code = hash(label)
    return Step(code, code, code, code, label)


_ZERO, _NONE, _INDEX = _leaf("0"), _leaf("None"), _leaf("an index")


def steps_in(tree: ast.Module, literals: bool) -> list[tuple[int, ast.AST]]:
    """Hashes, each with where it is. Without ``literals``, all numbers and strings are alike."""
    reader = _Reader(literals)
    try:
        reader.block(tree.body)
    except RecursionError:
        return []
    return reader.found


class _Reader:
    def __init__(self, literals: bool) -> None:
        self.literals, self.depth = literals, 0
        self.values: dict[str, Step] = {}
        self.found: list[tuple[int, ast.AST]] = []

    def step(self, node: ast.AST, label: str, *operands: Step) -> Step:
        label = _SYNONYMS.get(label, label)
        if label == "MatMult":
            return self.step(node, "sum", self.step(node, "Mult", *operands))
        if label in _MIRRORED:
            label, operands = _MIRRORED[label], operands[::-1]
        if label in ("Add", "Mult", "min", "max", "Eq", "And", "Or") and len(operands) > 1:
            terms = [term for each in operands for term in (each.operands if each.label == label else (each,))]
            operands = tuple(terms) if len(terms) <= _MOST_TERMS else operands
            near, far, whole = (hash((label, *sorted([each[level] for each in operands]))) for level in (0, 1, 3))
        else:
            near, far, whole = (hash((label, *[each[level] for each in operands])) for level in (0, 1, 3))
        self.found += (near, node), (far, node), (whole, node)
        return Step(hash(label), near, far, whole, label, operands)

    def block(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            self.statement(statement)

    def statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign(targets, value):
                result = self.value(value)
                for target in targets:
                    self.bind(target, result)
            case ast.AnnAssign(target, _, ast.expr() as value):
                self.bind(target, self.value(value))
            case ast.AugAssign(target, operator, value):
                self.bind(target, self.operation(node, operator, self.value(target), self.value(value)))
            case ast.For(target, source, body):
                self.bind(target, self.each(source))
                self.block(body)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name() as target, "append"), [value])):
                self.bind(target, self.value(value))
            case ast.If(test, body, otherwise) | ast.While(test, body, otherwise):
                self.value(test)
                self.block(body + otherwise)
            case ast.FunctionDef(name, arguments, body):
                outer = self.enter(arguments)
                self.block(body)
                self.values, self.depth = outer | {name: _leaf("helper")}, self.depth - 1
            case ast.Return(ast.expr() as value):
                self.step(value, "return", self.value(value))
            case _:
                self.parts(node)

    def parts(self, node: ast.AST) -> list[Step]:
        operands = []
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                operands.append(self.value(child))
            elif isinstance(child, ast.stmt):
                self.statement(child)
            elif child._fields:
                operands += self.parts(child)
        return operands

    def each(self, source: ast.expr) -> Step:
        """What a loop's variable stands for."""
        whole = self.value(source)
        if whole.label in ("zip", "enumerate"):
            return self.step(source, "List", *[_INDEX] * (whole.label == "enumerate"), *whole.operands)
        return _INDEX if whole.label == "range" else whole

    def enter(self, arguments: ast.arguments) -> dict[str, Step]:
        """Returns the values to go back to."""
        outer, self.depth = self.values, self.depth + 1
        self.values = outer | {each.arg: _leaf(f"{self.depth}.{place}") for place, each in enumerate(arguments.args)}
        return outer

    def bind(self, target: ast.expr, value: Step) -> None:
        if isinstance(target, ast.Name):
            self.values[target.id] = value
        elif isinstance(target, ast.Tuple | ast.List):
            paired = value.label == "List" and len(value.operands) == len(target.elts)
            for place, each in enumerate(target.elts):
                self.bind(each, value.operands[place] if paired else self.step(each, "at", value, _leaf(str(place))))
        elif isinstance(target, ast.Subscript) and self.value(target) is self.value(target.value):
            self.bind(target.value, value)
        else:
            self.step(target, "store", self.value(target), value)

    def operation(self, node: ast.AST, operator: ast.operator, left: Step, right: Step) -> Step:
        if isinstance(operator, ast.Sub):
            return self.step(node, "Add", left, self.step(node, "USub", right))
        if isinstance(operator, ast.Add) and left.whole == _ZERO.whole:
            return self.step(node, "sum", right)
        return self.step(node, type(operator).__name__, left, right)

    def value(self, node: ast.expr) -> Step:
        match node:
            case ast.Name(name):
                return self.values.get(name) or _leaf(name)
            case ast.Constant(value):
                # hash() gives 1 for 1.0 too, and takes a number of any length.
                return _leaf(str(hash(value) if isinstance(value, int | float) else value) if self.literals else "?")
            case ast.BinOp(left, operator, right):
                return self.operation(node, operator, self.value(left), self.value(right))
            case ast.Call():
                return self.call(node)
            case ast.Subscript(table, index):
                base = self.value(table)
                every = map(self.value, index.elts if isinstance(index, ast.Tuple) else [index])
                places = [each for each in every if each not in (_INDEX, _NONE) and each[4:] != ("Slice", ())]
                if not places:
                    return base
                return self.step(node, "at", *(base.operands if base.label == "at" else [base]), *places)
            case ast.Attribute(owner, name):
                return _NONE if name == "newaxis" else self.step(node, name, self.value(owner))
            case ast.UnaryOp(sign, operand):
                return self.step(node, type(sign).__name__, self.value(operand))
            case ast.Compare(_, relations):
                sides = self.parts(node)
                links = [self.step(node, type(each).__name__, *sides[i : i + 2]) for i, each in enumerate(relations)]
                return self.step(node, "And", *links) if links[1:] else links[0]
            case ast.BoolOp(joint):
                return self.step(node, type(joint).__name__, *self.parts(node))
            case ast.ListComp(element, loops) | ast.GeneratorExp(element, loops) | ast.SetComp(element, loops):
                for loop in loops:
                    self.bind(loop.target, self.each(loop.iter))
                    for condition in loop.ifs:
                        self.value(condition)
                return self.value(element)
            case ast.Lambda(arguments, body):
                outer = self.enter(arguments)
                result = self.step(body, "return", self.value(body))
                self.values, self.depth = outer, self.depth - 1
                return result
        return self.step(node, "List" if isinstance(node, ast.Tuple) else type(node).__name__, *self.parts(node))

    def call(self, node: ast.Call) -> Step:
        """``np.sum(x, axis=1)``, ``x.sum(1)`` and ``sum(x, 1)`` are one."""
        named = sorted(node.keywords, key=lambda keyword: keyword.arg or "")
        operands = [self.value(each) for each in [*node.args, *(keyword.value for keyword in named)]]
        match node.func:
            case ast.Attribute(ast.Name(module), name) if module not in self.values:
                pass
            case ast.Attribute(owner, name):
                operands.insert(0, self.value(owner))
            case function:
                name = self.value(function).label
        name = _SYNONYMS.get(name, name)
        if name in _CONVERSIONS and len(operands) == 1:
            return operands[0]
        if name == "len" and len(operands) == 1:
            return self.step(node, "at", self.step(node, "shape", *operands), _ZERO)
        if name == "range" and len(operands) == 2 and operands[0].whole == _ZERO.whole:
            del operands[0]
        return self.step(node, name, *operands)
