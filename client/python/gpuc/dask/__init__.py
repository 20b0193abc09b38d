"""Arrays and tables in partitions, each resident in the daemon of one Dask worker's machine.

    gpuc.dask.attach(client)
    trips = gpuc.dask.from_map(pyarrow.parquet.read_table, paths).persist()
    trips.group_by("payment", tip=("tip", "mean")).compute()

Dask schedules, moves and recomputes the partitions, and the daemons do the arithmetic.
"""

from gpuc.dask.collection import Partitioned, from_host, from_map, grad
from gpuc.dask.worker import attach, connection

__all__ = ["Partitioned", "attach", "connection", "from_host", "from_map", "grad"]
