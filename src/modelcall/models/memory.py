"""Keep the memory that one layer frees, for the next layer to use."""

import numpy as np

LARGEST_KEPT = 33_000_000  # Bytes. Just under the most that the allocator will learn from.


def keep_freed_memory() -> None:
    """Spare a long prompt a million page faults on Linux, and so a quarter of its time.

    The C allocator gives freed memory back to the system once there is twice as much as the largest
    block that it has seen freed: see M_MMAP_THRESHOLD in mallopt(3). So show it a large one.
    """
    np.empty(LARGEST_KEPT, np.uint8)
