"""python_peers.py PEER COUNT [CHUNK]: doubles 1 to COUNT on two workers.

It prints the seconds that it then spent checking the results.
"""
import sys
import time


def twice(x):
    return 2 * x


def with_dask(numbers):
    from distributed import Client
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1",
                dashboard_address=None) as client:
        return client.gather(client.map(twice, numbers))


def with_ipyparallel(numbers):
    import ipyparallel
    with ipyparallel.Cluster(n=2) as client:
        return client.load_balanced_view().map_sync(twice, numbers)


def with_mpi4py(numbers, chunk):
    from mpi4py.futures import MPIPoolExecutor
    with MPIPoolExecutor() as pool:
        return list(pool.map(twice, numbers, chunksize=chunk))


def with_multiprocessing(numbers, chunk):
    import multiprocessing
    with multiprocessing.Pool(2) as pool:
        return pool.map(twice, numbers, chunk)


if __name__ == "__main__":
    count, *chunk = map(int, sys.argv[2:])
    results = globals()["with_" + sys.argv[1]](range(1, count + 1), *chunk)
    began = time.perf_counter()
    assert list(results) == list(range(2, 2 * count + 1, 2))
    del results
    print(time.perf_counter() - began)
