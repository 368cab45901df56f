"""Linear smoothers, and statsmodels' generalized linear models, as scikit-learn estimators."""

from sklearn.linear_model import ElasticNet, Lasso

from prederr.models.batched import lasso
from prederr.models.glm import GLM
from prederr.models.linear import LeastSquares, Ridge
from prederr.models.neighbours import KNN
from prederr.models.polynomial import Polynomial
from prederr.models.spline import SmoothingSpline
from prederr.resampling.routes import ROUTES, Route

# These have a quicker way to many fits than refitting. Every other model is refitted.
for smoother in (LeastSquares, Ridge, Polynomial, SmoothingSpline, KNN):
    ROUTES[smoother] = Route(smoother._predictor, smoother._left_out)
ROUTES[GLM] = Route(GLM._predictor)
ROUTES[Lasso] = ROUTES[ElasticNet] = Route(lasso.predictor)
