"""The same fit in other libraries' terms. Each scales the objective in its own way."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.data.dataset import Dataset
from engine.models.linear.basis import Terms
from engine.models.linear.model import Fits, Linear

# By default each library stops far from the minimum: under L1, with many weights not yet at 0.
_TO_THE_MINIMUM = "tol=1e-10, max_iter=10**6"
# liblinear is far quicker than saga, and unlike it finds the bias when every weight is 0. It
# penalises the bias too, but an input that is always this large needs next to no weight.
_LIBLINEAR = "solver='liblinear', intercept_scaling=1e5, tol=1e-12, max_iter=10**4"


@dataclass(frozen=True)
class Translation:
    """Code for each library, or None where `remark` says why there is none."""

    sklearn: str | None
    glmnet: str | None
    remark: str = ""


def translate(model: Linear, data: Dataset, fit: Fits, collinear: bool) -> Translation:
    """Of this `fit` to the data. `collinear` says that some terms repeat what others say."""
    if data.classes and model.loss == "squared":
        return Translation(None, None, "Neither library fits a sigmoid by squared error.")
    if model.prior_mean and model.lam:
        return Translation(None, None, "Both libraries pull weights toward 0 only.")
    lam, r = model.prior.summed(model.lam, len(data)), model.prior.r
    steps = [*_preparation(model, data), _estimator(data, lam, r, model.scale)]
    sklearn = f"make_pipeline({', '.join(steps)})" if len(steps) > 1 else steps[0]
    remarks = [*_remarks(model, data, fit, collinear)]
    if data.classes and np.bincount(data.y, minlength=data.outputs).min() < 2:
        return Translation(sklearn, None, " ".join([*remarks, "glmnet needs two rows of a class."]))
    if model.terms(data).degree > 1 or np.isnan(data.X).any():
        remarks.append("glmnet's x is X after all but the last step of the pipeline.")
    if data.classes:
        remarks.append("Take glmnet's last lambda.")
    return Translation(sklearn, _glmnet(model, data, lam, r), " ".join(remarks))


def _remarks(model: Linear, data: Dataset, fit: Fits, collinear: bool) -> Iterator[str]:
    """Each way in which the code may give something other than this fit."""
    r = model.prior.r if model.lam else 0
    # Adding one number to a term's weight in every class changes no chance, and where half of
    # those weights are above 0 and half below, no L1 penalty either.
    even_softmax = data.outputs > 2 and data.outputs % 2 == 0
    tied = (collinear and not model.lam) or (r == 1 and (collinear or even_softmax))
    if not model.lam and not fit.converged.all():
        yield "No weights are best here, so each library stops at others."
    elif tied:
        yield "Other weights may fit these rows as well, and a library may give those."
    if r and data.classes and not _takes_liblinear(data, r) and not fit.weights.any():
        yield "With every weight at 0, saga stops before its bias is right."
    yield "A library that warns of not converging has stopped short of this fit."
    if (r and data.classes) or not (model.lam or data.classes):
        yield "Use scikit-learn 1.8 or later."
    if any(feature.levels for feature in data.features):
        yield "X has the 0/1 columns that the coefficients name."


def _takes_liblinear(data: Dataset, r: float) -> bool:
    return r == 1 and data.outputs == 2


def _preparation(model: Linear, data: Dataset) -> list[str]:
    terms, steps = model.terms(data), []
    if np.isnan(data.X).any():
        steps.append("SimpleImputer()")
    if terms.degree > 1:
        if model.scale:
            steps.append("StandardScaler()")
        steps.append(_polynomial(terms))
    if model.scale:
        steps.append("StandardScaler()")
    elif data.classes:  # centring moves only the bias, and the solver is many times quicker for it
        steps.append("StandardScaler(with_std=False)")
    return steps


def _polynomial(terms: Terms) -> str:
    every_product = f"PolynomialFeatures({terms.complete}, include_bias=False)"
    all_numeric = len(terms.numeric) == len(terms.inputs)
    if all_numeric and terms.complete == terms.degree:
        return every_product
    parts = ["[Z]"]
    if terms.complete > 1 and all_numeric:
        parts = [f"[{every_product}.fit_transform(Z)]"]
    elif products := [[*term] for layer in terms.layers[1 : terms.complete] for term in layer]:
        parts.append(f"[Z[:, term].prod(1) for term in {products}]")
    if terms.complete < terms.degree:
        numbers = "Z" if all_numeric else f"Z[:, {terms.numeric.tolist()}]"
        parts.append(f"[{numbers}**k for k in range({terms.complete + 1}, {terms.degree + 1})]")
    return f"FunctionTransformer(lambda Z: np.column_stack({' + '.join(parts)}), validate=True)"


def _estimator(data: Dataset, lam: float, r: float, scale: bool) -> str:
    both, ratio = lam * (2 - r), f"l1_ratio={r / (2 - r):.9g}"
    if data.classes:
        strength = f"C={1 / both:.9g}" if lam else "C=np.inf"
        if not lam or not r:
            solver = f"solver='newton-cg', {_TO_THE_MINIMUM}"
        elif _takes_liblinear(data, r):
            solver = f"{ratio}, {_LIBLINEAR}"
        else:
            solver = f"{ratio}, solver='saga', {_TO_THE_MINIMUM}"
        return f"LogisticRegression({strength}, {solver})"
    if not lam:
        return "LinearRegression(tol=1e-14)"
    if not r:  # raw units can be too unequal for the normal equations
        return f"Ridge(alpha={lam:.9g})" if scale else f"Ridge(alpha={lam:.9g}, solver='svd')"
    alpha = f"alpha={both / (2 * len(data)):.9g}"
    if r == 1:
        return f"Lasso({alpha}, {_TO_THE_MINIMUM})"
    return f"ElasticNet({alpha}, {ratio}, {_TO_THE_MINIMUM})"


def _glmnet(model: Linear, data: Dataset, lam: float, r: float) -> str:
    if data.classes:
        family, l1, l2 = "binomial" if data.outputs == 2 else "multinomial", r, 2 * (1 - r)
    else:  # glmnet standardises y as it works, which weakens its L2 part by y's deviation
        family, l1, l2 = "gaussian", r / 2, (1 - r) * (data.y.std() or 1)
    arguments = [
        "x" if len(model.terms(data)) > 1 else "cbind(x, 0)",  # it refuses a single column
        "y",
        f'family="{family}"',
        f"alpha={l1 / (l1 + l2):.9g}",
        f"lambda={lam * (l1 + l2) / len(data):.9g}",
    ]
    if data.classes:  # it can diverge from a cold start
        arguments[-1] += "+c(10^(0:-6), 0)"
    thresh = "1e-14" if data.outputs > 2 else "1e-18"  # its softmax never gets so close
    if not model.scale:
        arguments.append("standardize=FALSE")
    return f"glmnet({', '.join(arguments)}, thresh={thresh}, maxit=1e7)"
