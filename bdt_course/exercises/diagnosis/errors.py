"""What the usual errors mean, in plain words."""

import re

# Patterns for "Name: message". The first that matches counts. Each text must hold wherever its pattern matches.
_MEANINGS = {
    r"UnboundLocalError": "a variable is read before it has been given a value.",
    r"NameError": "a name is not defined. It must be spelt exactly so in a cell that has run, or in an import.",
    r"AttributeError.* object has no attribute '(\w+)'.*\nin the line: (?!.*(?<!\bnp)\.\1\b).*\bnp\.\1\b": (
        "`np` is no longer numpy, since that name has been given another value. Rename yours, and restart the kernel."
    ),
    r"TypeError.*(takes .* positional argument|missing .*required)": (
        "a function gets the wrong number of arguments. The error names it: compare the call with its parameters."
    ),
    r"ValueError.*(broadcast|shape mismatch)": (
        "two arrays' shapes do not fit. numpy lines them up from the last axis backwards. "
        "Print the shapes in that line, and say what each axis counts."
    ),
    r"ValueError.*(matmul|not aligned)": (
        "a matrix product's shapes do not fit. In `a @ b` the last axis of `a` meets the rows of `b`. "
        "Print both shapes, and say what each axis counts."
    ),
    r"ValueError.*truth value .* more than one": (
        "a whole array is used as one truth value, as `if`, `and`, `or` and Python's own `max` and `min` do. "
        "To work entry by entry, numpy has `np.where`, `&`, `|`, `np.maximum` and `axis`."
    ),
    r"TypeError.*(operand type\(s\) for \^|'bitwise_xor')": "it uses `^`, which is no power in Python. Write `**`.",
    r"TypeError.*ellipsis": "it computes with a `...` that has not been replaced.",
    r"(Type|Attribute)Error.*NoneType": (
        "it computes with `None`. That is what a function gives if it has no `return`, or works in place."
    ),
    r"TypeError.*'(\w*function\w*|method|ufunc|numpy\.[\w.]*(ufunc|Dispatcher))' object is not subscriptable": (
        "it puts square brackets after a function. A call needs round ones."
    ),
    r"AxisError|IndexError.*(too many indices|scalar variable)|TypeError.*'(int|float)' object is not subscriptable": (
        "it uses an axis that the value does not have. Print its shape."
    ),
    r"IndexError.*(out of bounds|out of range|boolean index did not)": (
        "an index does not fit what it indexes. Print the index and the shape."
    ),
    r"TypeError.*list indices .* not tuple": "it indexes a list as `a[i, j]`, which only an array allows.",
    r"IndexError.*(only integers|must be of integer)|TypeError.*(indices must be integers|as an integer)": (
        "something other than an integer is used as an index or a count. Print it: even 2.0 will not do."
    ),
    r"\w*(UFunc|Casting)\w*Error.*[Cc]annot cast.* output": (
        "an operation in place, such as `a /= b`, gives numbers that the type of `a` cannot hold. `a = a / b` can."
    ),
    r"ValueError.*inhomogeneous": "an array is made from pieces that differ in shape.",
    r"(Type|Value)Error.*(with a sequence|converted to (a )?Python scalar)": (
        "an array or a list stands where one number is needed. Print its shape."
    ),
    r"TypeError.*(multiply sequence|concatenate list|(operand type|not supported between).*'(list|tuple)')": (
        "it does arithmetic or a comparison on a list or a tuple. Only an array does that entry by entry."
    ),
    r"TypeError.*not callable": "it puts round brackets after something that is no function. Print its type.",
    r"TypeError.*('(numpy\.)?(int|float)\d*' .*(not iterable|has no len)|non-iterable|unsized|0-d array)": (
        "one value is used as if it were a sequence. Print it."
    ),
    r"ValueError.*to unpack": "the names before an `=` or an `in` are not as many as the values that they unpack.",
    r"ValueError.*(empty sequence|is empty|zero-size)": "it takes the least or the greatest of nothing.",
    r"ZeroDivisionError": "it divides by zero. Work out by hand whether that divisor should be 0 in this case.",
    r"ValueError.*(math domain|expected a (positive|nonnegative))": (
        "a function of `math` gets a number outside its domain, as 0 is for a logarithm. Print that number."
    ),
    r"OverflowError.*infinity to integer": "it turns an infinity into an integer.",
    r"OverflowError.*(range|too large)": "a number grows too large for Python to hold.",
    r"LinAlgError.*Singular": "it inverts, or solves with, a matrix that has no inverse. Print that matrix.",
    r"RecursionError": "its calls nest too deeply. Each must come nearer to a case that returns at once.",
    r"KeyError": "it looks up a key that is not there. Print the key, and those that are.",
}


def meaning_of(error: str) -> str:
    """Of an error given as "Name: message". Empty if there is nothing to add to the message."""
    return next((meaning for pattern, meaning in _MEANINGS.items() if re.match(pattern, error)), "")
