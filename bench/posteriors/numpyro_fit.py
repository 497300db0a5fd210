"""Fits one of the models with NumPyro, and prints a line of JSON in the form of the Go command's.

    python numpyro_fit.py DATA.json POSTERIOR nuts|auto-normal DRAWS

The time runs from the loaded data to the draws, so it includes compilation and leaves out the imports.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import numpyro.distributions as dist
import optax
from jax import Array
from numpyro import deterministic, factor, sample
from numpyro.diagnostics import effective_sample_size
from numpyro.infer import MCMC, NUTS, SVI, Trace_ELBO
from numpyro.infer.autoguide import AutoMultivariateNormal

Data = dict[str, np.ndarray]
Model = Callable[[Data], None]
WARM_UP, SVI_STEPS = 1000, 20_000


def flat(name: str, support: dist.constraints.Constraint, *shape: int) -> Array:
    return sample(name, dist.ImproperUniform(support, (), shape))


def eight_schools(d: Data) -> None:
    mu, tau = sample("mu", dist.Normal(0, 5)), sample("tau", dist.HalfCauchy(5))
    theta = deterministic("theta", mu + tau * sample("eta", dist.Normal().expand([8])))
    sample("y", dist.Normal(theta, d["sigma"]), obs=d["y"])


def centred_schools(d: Data) -> None:
    mu, tau = sample("mu", dist.Normal(0, 5)), sample("tau", dist.HalfCauchy(5))
    sample("y", dist.Normal(sample("theta", dist.Normal(mu, tau).expand([8])), d["sigma"]), obs=d["y"])


def kid_iq(d: Data) -> None:
    beta, sigma = flat("beta", dist.constraints.real, 2), sample("sigma", dist.HalfCauchy(2.5))
    sample("y", dist.Normal(beta[0] + beta[1] * d["mom_iq"], sigma), obs=d["kid_score"])


def earnings(d: Data) -> None:
    x = np.column_stack([np.ones(len(d["male"])), d["height"], d["male"], d["height"] * d["male"]])
    beta, sigma = flat("beta", dist.constraints.real, 4), flat("sigma", dist.constraints.positive)
    sample("y", dist.Normal(x @ beta, sigma), obs=np.log(d["earn"]))


def coefficients(x: np.ndarray, std: float) -> Array:
    return x @ sample("beta", dist.Normal(0, std).expand([x.shape[1]]))


def collinear(d: Data) -> None:
    sample("y", dist.Normal(coefficients(d["X"], 10), sample("sigma", dist.HalfNormal(10))), obs=d["y"])


def autoregression(d: Data) -> None:
    lags = np.column_stack([d["y"][5 - lag : -lag] for lag in range(1, 6)])
    mean = sample("alpha", dist.Normal(0, 10)) + coefficients(lags, 10)
    sample("y", dist.Normal(mean, sample("sigma", dist.HalfCauchy(2.5))), obs=d["y"][5:])


def two_normals(d: Data) -> None:
    mu = flat("mu", dist.constraints.ordered_vector, 2)
    factor("prior", dist.Normal(0, 2).log_prob(mu).sum())
    sigma, theta = sample("sigma", dist.HalfNormal(2).expand([2])), sample("theta", dist.Beta(5, 5))
    choice = dist.Categorical(jnp.stack([theta, 1 - theta]))
    sample("y", dist.MixtureSameFamily(choice, dist.Normal(mu, sigma)), obs=d["y"])


def effects(d: Data, name: str, scale: float) -> Array:
    """Non-centred, which suits NUTS. The posterior is that of the centred form."""
    tau = sample(f"tau_{name}", dist.HalfCauchy(scale))
    noise = sample(f"eta_{name}", dist.Normal().expand([int(d["groups"])]))
    return deterministic(name, tau * noise)[d["group"]]


def herds(d: Data) -> None:
    sample("y", dist.Binomial(d["trials"], logits=coefficients(d["X"], 5) + effects(d, "level", 1)), obs=d["y"])


def sleep(d: Data) -> None:
    mean = coefficients(d["X"], 500) + effects(d, "level", 50) + effects(d, "slope", 10) * d["X"][:, 1]
    sample("y", dist.Normal(mean, sample("sigma", dist.HalfCauchy(50))), obs=d["y"])


def stack_loss(d: Data) -> None:
    nu, sigma = sample("nu", dist.Gamma(2, 0.1)), sample("sigma", dist.HalfCauchy(5))
    sample("y", dist.StudentT(nu, coefficients(d["X"], 100), sigma), obs=d["y"])


MODELS: list[Model] = [
    *(eight_schools, kid_iq, earnings, collinear, autoregression, two_normals, centred_schools),
    *(herds, sleep, stack_loss),
]


def nuts(model: Model, d: Data, draws: int) -> dict[str, Array]:
    """One chain, with a dense mass matrix, since most of these posteriors are strongly correlated."""
    chain = MCMC(NUTS(model, dense_mass=True), num_warmup=WARM_UP, num_samples=draws, progress_bar=False)
    chain.run(jax.random.key(0), d)
    return chain.get_samples()


def auto_normal(model: Model, d: Data, draws: int) -> dict[str, Array]:
    guide = AutoMultivariateNormal(model)
    optimiser = optax.adam(optax.cosine_decay_schedule(0.05, SVI_STEPS))
    result = SVI(model, guide, optimiser, Trace_ELBO()).run(jax.random.key(0), SVI_STEPS, d, progress_bar=False)
    return guide.sample_posterior(jax.random.key(1), result.params, d, sample_shape=(draws,))


def moments(x: np.ndarray) -> dict[str, float]:
    return {"Mean": float(x.mean()), "Std": float(x.std()), "Q05": float(np.quantile(x, 0.05))}


def main() -> None:
    path, name, method, count = sys.argv[1:]
    d = {key: np.array(value) for key, value in json.loads(Path(path).read_text()).items()}
    model = next(model for model in MODELS if model.__name__ == name.replace("-", "_"))
    start = time.perf_counter()
    drawn = {"nuts": nuts, "auto-normal": auto_normal}[method](model, d, int(count))
    draws = {key: np.asarray(value, dtype=float) for key, value in drawn.items() if not key.startswith("eta")}
    seconds = time.perf_counter() - start

    summary = [
        {"Name": f"{key}[{i}]" if value.ndim > 1 else key, **moments(x)}
        for key, value in draws.items()
        for i, x in enumerate(value.reshape(len(value), -1).T)
    ]
    ess = min(float(np.min(effective_sample_size(value[None]))) for value in draws.values())
    print(json.dumps({"Seconds": seconds, "ESS": ess, "Summary": summary}))


if __name__ == "__main__":
    main()
