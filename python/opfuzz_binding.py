"""Matches a model's function to an operator's parameters.

Stand-alone reproducers embed this file, so it imports nothing else of opfuzz.
"""

import inspect
from typing import Any, Callable, List, Sequence


def _displaced_inputs(signature: inspect.Signature, count: int, taken: Sequence[str]) -> List[str]:
    """The function's names for its inputs, if a keyword stands among them as in (x, eps, gamma). Otherwise none."""
    names = [name for name, each in signature.parameters.items() if each.kind is not each.VAR_KEYWORD]
    inputs = [name for name in names if name not in taken][:count]
    is_last = any(each.kind is each.KEYWORD_ONLY for name, each in signature.parameters.items() if name in inputs)
    return inputs if len(inputs) == count and (inputs != names[:count] or is_last) else []


def keywords_taken(
    function: Callable[..., Any], name: str, inputs: Sequence[str], attributes: Sequence[str], extras: Sequence[str]
) -> List[str]:
    """Which keywords to pass after the required `inputs`, which go by position.

    `attributes` includes the optional inputs, and `**kwargs` takes them all. `extras`, the outputs' shapes and dtypes,
    go only to a parameter of their name. Raises TypeError for a function that cannot be called in this way.
    """
    usage = f"it takes {', '.join(inputs)} by position, then by name any of: {', '.join([*attributes, *extras])}"
    try:
        signature = inspect.signature(function)
    except ValueError:
        if attributes:
            raise TypeError(f"{name} has no signature, so wrap it in a def; {usage}") from None
        return []
    parameters = signature.parameters
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    taken = [key for key in attributes if takes_any or key in parameters] + [key for key in extras if key in parameters]
    try:
        names = _displaced_inputs(signature, len(inputs), taken)
        signature.bind(*(() if names else inputs), **dict.fromkeys([*names, *taken]))
    except TypeError as problem:
        raise TypeError(f"{name}{signature} cannot be called: {problem}; {usage}") from None
    return taken


def with_inputs_first(function: Callable[..., Any], count: int, taken: Sequence[str]) -> Callable[..., Any]:
    """The function, made to take its `count` inputs by position ahead of the keywords that it has `taken`."""
    try:
        names = _displaced_inputs(inspect.signature(function), count, taken)
    except ValueError:
        return function
    return (lambda *inputs, **keywords: function(**dict(zip(names, inputs)), **keywords)) if names else function


def split_results(returned: Any) -> Sequence[Any]:
    """A function's outputs in order: several come as a tuple or a list."""
    return returned if isinstance(returned, (tuple, list)) else (returned,)
