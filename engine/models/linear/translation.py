"""The same fit in other libraries' terms. Each scales the objective in its own way."""

from dataclasses import dataclass

import numpy as np

from engine.data.dataset import Dataset
from engine.models.linear.model import Linear


@dataclass(frozen=True)
class Translation:
    """Code for each library, or None where `remark` says why there is none."""

    sklearn: str | None
    glmnet: str | None
    remark: str = ""


def translate(model: Linear, data: Dataset) -> Translation:
    if data.task != "regression" and model.loss == "squared":
        return Translation(None, None, "Neither library fits a sigmoid by squared error.")
    if model.prior_mean and model.lam:
        return Translation(None, None, "Both libraries pull weights toward 0 only.")
    lam, r = model.prior.summed(model.lam, len(data)), model.prior.r
    steps = [*_preparation(model, data), _estimator(data, lam, r)]
    remarks = [
        "Use scikit-learn 1.8 or later." * bool(r and lam and data.classes),
        "X has a 0/1 column for each category." * any(f.levels for f in data.features),
        "glmnet's x holds the finished terms." * (model.degree > 1 or bool(np.isnan(data.X).any())),
    ]
    return Translation(
        f"make_pipeline({', '.join(steps)})" if len(steps) > 1 else steps[0],
        _glmnet(data, lam, r, model.scale),
        " ".join(filter(None, remarks)),
    )


def _preparation(model: Linear, data: Dataset) -> list[str]:
    scaler = ["StandardScaler()"] * model.scale
    steps = ["SimpleImputer()"] * bool(np.isnan(data.X).any()) + scaler
    terms = model.terms(data)
    if terms.degree == 1:
        return steps
    if len(terms.inputs) == 1:
        return [*steps, f"PolynomialFeatures({terms.degree}, include_bias=False)", *scaler]
    numbers = "Z" if len(terms.numeric) == len(terms.inputs) else f"Z[:, {terms.numeric.tolist()}]"
    powers = f"np.hstack([Z] + [{numbers}**k for k in range(2, {terms.degree + 1})])"
    return [*steps, f"FunctionTransformer(lambda Z: {powers})", *scaler]


def _estimator(data: Dataset, lam: float, r: float) -> str:
    both, ratio = lam * (2 - r), f"l1_ratio={r / (2 - r):.6g}"
    if data.task != "regression":
        sparse = f", {ratio}, solver='saga'" if r else ""
        strength = f"C={1 / both:.6g}{sparse}" if lam else "C=np.inf"
        return f"LogisticRegression({strength})"
    if not lam or not r:
        return f"Ridge(alpha={lam:.6g})" if lam else "LinearRegression()"
    alpha = f"alpha={both / (2 * len(data)):.6g}"
    return f"Lasso({alpha})" if r == 1 else f"ElasticNet({alpha}, {ratio})"


def _glmnet(data: Dataset, lam: float, r: float, scale: bool) -> str:
    if data.task == "regression":
        # glmnet standardises y as it works, which weakens its L2 part by y's deviation.
        family, l1, l2 = "gaussian", r / 2, (1 - r) * data.y.std()
    else:
        family = "binomial" if data.outputs == 2 else "multinomial"
        l1, l2 = r, 2 * (1 - r)
    return (
        f'glmnet(x, y, family="{family}", alpha={l1 / (l1 + l2):.6g}, '
        f"lambda={lam * (l1 + l2) / len(data):.6g}{'' if scale else ', standardize=FALSE'})"
    )
