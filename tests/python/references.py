"""Shared by the tests of references."""

import opfuzz as of
import pytest


def admits_only_its_own_result(reference, *inputs, **attributes):
    result = reference(*inputs, **attributes)
    of.assert_admitted(result, reference, *inputs, **attributes)
    off = (*result[:-1], result[-1] * 1.001) if isinstance(result, tuple) else result * 1.001
    with pytest.raises(AssertionError, match="does not admit"):
        of.assert_admitted(off, reference, *inputs, **attributes)
