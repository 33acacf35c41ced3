"""Uses filch through ctypes alone. usage: caller.py LIBRARY"""

import ctypes
import errno
import sys
from ctypes import byref, c_int64, c_void_p

FILCH_FN = ctypes.CFUNCTYPE(c_void_p, c_void_p)
FILCH_FOREVER = c_int64(2**63 - 1)

filch = ctypes.CDLL(sys.argv[1])
filch.filch_join.restype = c_void_p


@FILCH_FN
def square(number: int) -> int:
    return number * number


@FILCH_FN
def square_plus_one(number: int) -> int:
    """Forks, which a caller that cannot read the headers must be able to do too."""
    job = (c_void_p * 32)()  # more than a filch_job needs
    filch.filch_fork(job, square, c_void_p(number))
    return int(filch.filch_join(job)) + 1


def expect(actual: object, expected: object) -> None:
    if actual != expected:
        raise AssertionError(f"got {actual!r}, expected {expected!r}")


def main() -> None:
    pool = c_void_p()
    expect(filch.filch_pool_create(byref(pool), None), 0)
    futures = {number: c_void_p() for number in range(1, 101)}
    for number, future in futures.items():
        expect(filch.filch_submit(pool, square_plus_one, c_void_p(number), byref(future)), 0)
    for number, future in futures.items():
        result = c_void_p()
        expect(filch.filch_future_get(future, FILCH_FOREVER, byref(result)), 0)
        expect(result.value, number * number + 1)
        filch.filch_future_release(future)
    expect(filch.filch_execute(pool, None, None), -errno.EINVAL)
    expect(filch.filch_pool_destroy(pool), 0)


if __name__ == "__main__":
    main()
