import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from maybeset import BloomFilter

ENDLESS = "numpy.broadcast_to(numpy.int64(1), 10**12)"


def in_threads(*jobs):
    with ThreadPoolExecutor(len(jobs)) as pool:
        return [future.result() for future in [pool.submit(job) for job in jobs]]


def test_threads_lose_no_key_while_the_filter_grows():
    f = BloomFilter(10)
    f.add(-1)
    rows = np.arange(1_200_000).reshape(3, 20, -1)

    def add_arrays():
        for row in rows[0]:
            f.update(row)

    def add_lists():
        for row in rows[1]:
            f.try_add_many(row.tolist())

    def add_singly():
        for key in rows[2].ravel().tolist():
            f.add(key)

    def read():
        for _ in range(20):
            assert f.contains_many(np.full(20_000, -1)).all()
            assert -1 in f.copy()

    in_threads(add_arrays, add_lists, add_singly, read, read)
    assert f.contains_many(rows).all()


def test_at_most_one_thread_is_told_that_a_key_is_new():
    f = BloomFilter(100, 1e-9)
    keys = np.arange(20_000)
    jobs = [lambda: f.try_add_many(keys), lambda: [f.try_add(key) for key in keys]] * 4
    assert (np.sum(in_threads(*jobs), axis=0) == 1).all()


def test_opposite_unions_do_not_deadlock():
    a, b = BloomFilter(1e6), BloomFilter(1e6)
    a.add(1)
    b.add(2)
    in_threads(*[lambda x=x, y=y: [x.update(y) for _ in range(50)] for x, y in [(a, b), (b, a)]])
    assert a == b


def test_a_generator_may_use_the_filter_that_it_feeds():
    f = BloomFilter()
    f.update(key for key in range(300_000) if -1 not in f or f.try_add(key) or True)
    assert f.contains_many(range(300_000)).all()


@pytest.mark.parametrize(
    "keys", [ENDLESS, "itertools.repeat('a')", "itertools.repeat(None)", "range(10**12)"]
)
def test_other_threads_run_during_a_batch_and_ctrl_c_ends_it(run_python, keys):
    code = f"""
        import itertools, os, signal, threading, numpy, maybeset
        signal.signal(signal.SIGINT, signal.default_int_handler)
        f = maybeset.BloomFilter()
        try:
            threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
            f.update({keys})
        except KeyboardInterrupt:
            print("interrupted", f.copy() == f)
    """
    assert run_python(code) == "interrupted True"


def test_the_interpreter_may_exit_during_a_batch(run_python):
    code = """
        import threading, time, numpy, maybeset
        def work():
            while True:
                f.update(numpy.arange(20_000))
        f = maybeset.BloomFilter()
        threading.Thread(target=work, daemon=True).start()
        class SlowToGo:
            def __del__(self, sleep=time.sleep):
                sleep(0.1)
        import sys
        sys.modules["slow"] = SlowToGo()
        time.sleep(0.05)
        print("done")
    """
    assert run_python(code) == "done"


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning", "ignore:.*fork:RuntimeWarning")
def test_a_fork_during_another_threads_batch_gets_a_whole_filter():
    f = BloomFilter(10)
    first_keys = np.arange(100_000)
    f.update(first_keys)
    stop = threading.Event()

    def keep_adding():
        batch = first_keys
        while not stop.is_set():
            batch = (batch + 100_000) % 5_000_000
            f.update(batch)

    def child_succeeds():
        time.sleep(0.002)
        child = os.fork()
        if child == 0:
            status = 1
            try:
                signal.alarm(200)
                f.add(-1)
                f.update(-first_keys)
                status = int(not f.contains_many(np.append(first_keys, -first_keys)).all())
            finally:
                os._exit(status)
        return os.waitpid(child, 0)[1] == 0

    def fork_often():
        try:
            return all(child_succeeds() for _ in range(10))
        finally:
            stop.set()

    assert in_threads(keep_adding, fork_often)[1]


@pytest.mark.parametrize("library", ["pandas", "polars", "numpy.ma"])
def test_a_batch_works_while_another_thread_imports_a_library(run_python, library):
    code = f"""
        import sys, types, numpy, pyarrow, maybeset
        batches = [pyarrow.array([1]), (1,), numpy.array([[1]])]
        sys.modules["{library}"] = types.ModuleType("{library}")  # As its import begins.
        f = maybeset.BloomFilter.from_keys([1])
        print(all(f.contains_many(batch).all() for batch in batches))
    """
    assert run_python(code) == "True"


def test_batches_fit_a_small_stack(run_python):
    # The promise is 128 KiB. The rest is the caller's.
    code = """
        import threading, numpy as np, pyarrow as pa, maybeset
        numbers = np.arange(300_000)
        batches = [numbers, numbers.astype("i4"), pa.array(numbers.astype(str))]
        types = [maybeset.BloomFilter, maybeset.ClassicFilter, maybeset.WindowFilter]
        def filters_for(key_type):
            for rate in 0.01, 1e-12:
                yield from (make(size, rate) for make in types for size in (1000, 1e6))
                yield maybeset.CountingFilter(1e6, rate)
            yield maybeset.BloomFilter(3e7)
            yield maybeset.from_bytes(maybeset.ClassicFilter(4e5).to_bytes())
            for format in ["parquet", "guava", "spark"] + ["dcso"] * (key_type is str):
                yield maybeset.ForeignFilter(format, 4e5, key_type=key_type)
        def work():
            for keys, key_type in zip(batches, [int, int, str]):
                for f in filters_for(key_type):
                    f.update(keys)
                    f.try_add_many(keys)
                    assert f.contains_many(keys)[-1]
                maybeset.BloomFilter.from_keys(keys)
                try:
                    maybeset.CountingFilter(1e4).update(keys)
                except maybeset.FilterFullError:
                    print("done")
        threading.stack_size(96 * 1024)
        threading.Thread(target=work).start()
    """
    assert run_python(code).split() == ["done"] * 3
