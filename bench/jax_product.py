"""Print the speed of a plain float32 matrix product in JAX, in GFLOP/s: the best of a few square sizes."""

import time

import jax


def gigaflops(size: int, seconds: float = 0.5) -> float:
    a = jax.random.normal(jax.random.key(0), (size, size))
    product = jax.jit(lambda a, b: a @ b)
    product(a, a).block_until_ready()
    began, calls = time.perf_counter(), 0
    while time.perf_counter() - began < seconds:
        product(a, a).block_until_ready()
        calls += 1
    return 2 * size**3 * calls / (time.perf_counter() - began) / 1e9


if __name__ == "__main__":
    print(max(gigaflops(size) for size in (512, 1024, 2048)))
