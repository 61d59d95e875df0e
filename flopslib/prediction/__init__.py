"""Step time, memory and the best layout. docs/prediction.md has the method."""

from flopslib.prediction.budget import budget
from flopslib.prediction.grid import STATUSES, Points, Text, predict
from flopslib.prediction.layout import Layout
from flopslib.prediction.profile import Profile, load_profile
from flopslib.prediction.single import Prediction, predict_step
from flopslib.prediction.stacks import STACKS
from flopslib.prediction.work import work_of

__all__ = [
    "STACKS",
    "STATUSES",
    "Layout",
    "Points",
    "Prediction",
    "Profile",
    "Text",
    "budget",
    "load_profile",
    "predict",
    "predict_step",
    "work_of",
]
