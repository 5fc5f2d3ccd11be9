"""Times the libraries that are called through PyTorch. `gpulab peers` runs it; by hand, that is

    python3 pytorch.py softmax 8192x8192 flash_attention 32x4096

Each job and its sizes give one line: its median time in milliseconds, taken as stopwatch.cuh takes it.
"""

import statistics
import sys
from collections.abc import Callable
from functools import partial

import torch
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

WARM_UPS = 2
RUNS = 21
HEAD_WIDTH = 128


def median_ms(work: Callable[[], object]) -> float:
    l2_bytes = torch.cuda.get_device_properties(0).L2_cache_size
    filler = torch.empty(l2_bytes * 5 // 2, dtype=torch.uint8, device="cuda")
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    times: list[float] = []
    for _ in range(WARM_UPS + RUNS):
        filler.zero_()
        torch.cuda._sleep(1_000_000)  # cycles, in which Python queues the work
        start.record()
        work()
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end))
    return statistics.median(times[WARM_UPS:])


def uniform(limit: float, *shape: int) -> torch.Tensor:
    """The ranges are those of our own inputs, since the values decide how much power a card draws."""
    return torch.empty(shape, device="cuda").uniform_(-limit, limit)


def convolution(rows: int, columns: int) -> float:
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = False
    picture, weights = uniform(1, 1, 1, rows, columns), uniform(1, 1, 1, 7, 7)
    return median_ms(lambda: functional.conv2d(picture, weights, padding=3))


def softmax(rows: int, columns: int) -> float:
    matrix = uniform(10, rows, columns)
    return median_ms(lambda: torch.softmax(matrix, dim=1))


def attention(backend: SDPBackend, heads: int, n: int) -> float:
    q, k, v = (uniform(limit, 1, heads, n, HEAD_WIDTH).half() for limit in (2, 2, 1))
    with sdpa_kernel(backend):
        return median_ms(lambda: functional.scaled_dot_product_attention(q, k, v))


JOBS: dict[str, Callable[[int, int], float]] = {
    "convolution": convolution,
    "softmax": softmax,
    "flash_attention": partial(attention, SDPBackend.FLASH_ATTENTION),
    "cudnn_attention": partial(attention, SDPBackend.CUDNN_ATTENTION),
}

if __name__ == "__main__":
    for job, sizes in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
        print(f"{JOBS[job](*map(int, sizes.split('x'))):.6f}")
