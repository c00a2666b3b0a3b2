import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from corewalk.app.hosting.turns import Turns


def take(turns, began):
    with turns.take():
        began.set()


def test_a_turn_waits_for_the_one_before_even_if_that_fails():
    turns, began = Turns(seconds=60), threading.Event()
    with ThreadPoolExecutor() as pool:
        with pytest.raises(ZeroDivisionError), turns.take():  # noqa: PT012
            pool.submit(take, turns, began)
            assert not began.wait(0.1)
            raise ZeroDivisionError
        assert began.wait(30)


def test_a_long_turn_holds_nobody_up():
    turns, began = Turns(seconds=0.01), threading.Event()
    with ThreadPoolExecutor() as pool, turns.take():
        pool.submit(take, turns, began)
        assert began.wait(30)
