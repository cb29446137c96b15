"""A cell that has none of IPython's own syntax is not searched for it. What runs must be what IPython would run."""

from hypothesis import given, settings
from hypothesis import strategies as st
from IPython.core.inputtransformer2 import TransformerManager

from bdt_course.grading.sandbox.kernel import _Transformer

PIECES = [*"%!?,;/=#()' \n\t\x0c\\x", "!=", "x = ", "if x:\n    ", "\\\n", '"""', ">>> "]


def outcome(transformer, cell):
    try:
        return transformer.transform_cell(cell)
    except (SyntaxError, RuntimeError, IndexError, AssertionError):
        return None


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), max_size=7).map("".join))
def test_a_cell_is_transformed_as_ipython_transforms_it(cell):
    # What IPython cannot split into tokens is no Python either, and fails when it is compiled.
    if (expected := outcome(TransformerManager(), cell)) is not None:
        assert outcome(_Transformer(), cell) == expected
