"""Hold a model's count to a trace of the real `transformers` model. Needs the `verify` extra."""

from importlib.util import find_spec

from flopslib.errors import InputError

if _missing := [name for name in ("torch", "transformers", "peft") if find_spec(name) is None]:
    raise InputError(f"Verifying needs {', '.join(_missing)}. Install the extra: pip install 'flopslib[verify]'")

from flopslib.verify.comparison import Comparison, Line, compare
from flopslib.verify.real_model import CannotTrace
from flopslib.verify.sampling import Case, compare_random, random_configs

__all__ = ["CannotTrace", "Case", "Comparison", "Line", "compare", "compare_random", "random_configs"]
