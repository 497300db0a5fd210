"""Writes types.parquet, with a column of each type that pipelines use."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

stamps = [dt.datetime(2025, 3, 4, 12, 0, 0, 250000, dt.UTC), dt.datetime(1960, 1, 1, tzinfo=dt.UTC), None]
columns = {
    "double": pa.array([1.234, float("nan"), -1e-9]),
    "single": pa.array([0.1, 2.7, None], pa.float32()),
    "half": pa.array(np.array([0.5, 1.5, np.nan], np.float16)),
    "tags": pa.array([["a", "b"], [], None]),
    "small": pa.array([-3, 7, None], pa.int8()),
    "unsigned": pa.array([4_000_000_000, 1, None], pa.uint32()),
    "price": pa.array([Decimal("-12.50"), Decimal("1250.25"), None], pa.decimal128(10, 2)),
    "day": pa.array([dt.date(2025, 3, 4), dt.date(1950, 6, 15), None]),
    "stamp": pa.array(stamps, pa.timestamp("ns", "Europe/Athens")),
    "clock": pa.array([dt.time(9, 30), dt.time(23, 59, 59), None]),
    "flag": pa.array([True, False, None]),
    "site": pa.array(["Müller", None, "Möller"]).dictionary_encode(),
    "id": pa.array([2**53 + 1, 2**53, None]),
}
pq.write_table(pa.table(columns), "types.parquet", row_group_size=2, store_schema=False, write_statistics=False)
