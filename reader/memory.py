import ctypes

M_ARENA_MAX = -8  # from malloc.h


def share_one_heap() -> None:
    """Call this before starting threads.

    glibc gives each thread a heap, which stays as large as the largest job that it has run.
    """
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(M_ARENA_MAX, 1)
