"""The client of namespaces.sh. It has no daemon, and checks the cluster's answers against NumPy."""

import sys

import distributed
import numpy as np

import gpuc.dask

ROWS, KEYS = 100_000, 50


def main(scheduler: str) -> None:
    random = np.random.default_rng(7)
    key, amount = random.integers(0, KEYS, ROWS), random.integers(0, 10**6, ROWS)
    rate = random.integers(1, 9, KEYS)
    with distributed.Client(scheduler, timeout=120) as client:
        client.wait_for_workers(2, timeout=120)
        gpuc.dask.attach(client, start=False)
        sales = gpuc.dask.from_host({"key": key, "amount": amount}, 6).persist()
        rates = gpuc.dask.from_host({"key": np.arange(KEYS, dtype=np.int8), "rate": rate}, 2)
        joined = sales.join(rates, "key")
        priced = joined.map(lambda t: t.assign(price=t["amount"] * t["rate"]))
        totals = priced.group_by("key", price=("price", "sum")).compute()
        np.testing.assert_array_equal(totals["price"], np.bincount(key, amount * rate[key]))
        np.testing.assert_allclose(sales["amount"].std().compute(), amount.std())
        best = sales["amount"].topk(10).compute()
        np.testing.assert_array_equal(best["index"], np.argsort(-amount, kind="stable")[:10])

        for worker, counters in client.run(lambda: gpuc.dask.connection().stats()).items():
            assert counters["kernel_launches"] > 0, f"the daemon of {worker} did nothing"
            print(f"{worker}: {counters['kernel_launches']} kernels")
    print("The answers are right.")


if __name__ == "__main__":
    main(sys.argv[1])
