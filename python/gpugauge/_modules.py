"""A PyTorch module as a reference."""

import copy
import importlib
from collections.abc import Sequence
from typing import Any


def call_in_kind(module: Any, arguments: Sequence[Any]) -> Any:
    """Calls a copy that is on the arguments' device, and in float64 if they are."""
    torch = importlib.import_module("torch")
    tensors = [each for each in arguments if torch.is_tensor(each)]
    own = copy.deepcopy(module).to(tensors[0].device)
    if all(each.dtype != torch.float64 for each in tensors):
        return own(*arguments)
    usual = torch.get_default_dtype()
    # For the tensors that it makes on the way.
    torch.set_default_dtype(torch.float64)
    try:
        return own.double()(*arguments)
    finally:
        torch.set_default_dtype(usual)
