"""Keeps a long-running process small. Without glibc, these do nothing."""

import ctypes

M_ARENA_MAX = -8  # from malloc.h
_libc = ctypes.CDLL(None)


def share_one_heap() -> None:
    """Call this before starting threads, or each gets a heap that stays as large as its largest job."""
    if hasattr(_libc, "mallopt"):
        _libc.mallopt(M_ARENA_MAX, 1)


def give_back_memory() -> None:
    """A re-rank frees tens of MB, which the allocator would otherwise keep."""
    if hasattr(_libc, "malloc_trim"):
        _libc.malloc_trim(0)
