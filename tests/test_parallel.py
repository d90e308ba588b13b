import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_info

from facelda.parallel import map_shares


def doubled(count):
    return map_shares(lambda share: [2 * item for item in share], range(count))


def test_results_keep_their_order_and_blas_keeps_its_threads():
    before = threadpool_info()
    with ThreadPoolExecutor(4) as callers:
        results = list(callers.map(doubled, range(0, 200, 7)))
    assert results == [list(range(0, 2 * count, 2)) for count in range(0, 200, 7)]
    assert threadpool_info() == before


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_gets_threads_of_its_own():
    doubled(50)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(doubled, (50,)).get(60) == doubled(50)
