"""What the position of a normalisation layer does to a transformer: live figures for a notebook, and studies."""

from ._figure import Figure
from ._study import Study, study
from ._widget import FigureError

__all__ = ["Figure", "FigureError", "Study", "study"]
