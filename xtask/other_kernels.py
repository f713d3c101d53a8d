"""Kernels of other shapes than GEMM and attention, to see whether the allocator's gain is general.

Usage: python other_kernels.py OUT_DIR    (pip install triton==3.5.1; no GPU is needed)
Writes NAME.GPU.ll, for `cargo xtask regalloc kernels OUT_DIR`.
"""

import sys
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def gated(x, y, z, out, n, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """Two products that share an operand, joined by a SiLU."""
    rows, cols, depth = tl.arange(0, BM), tl.arange(0, BN), tl.arange(0, BK)
    gate = tl.zeros((BM, BN), tl.float32)
    up = tl.zeros((BM, BN), tl.float32)
    for start in range(0, n, BK):
        left = tl.load(x + rows[:, None] * n + start + depth[None, :])
        at = (start + depth[:, None]) * n + cols[None, :]
        gate = tl.dot(left, tl.load(y + at), gate)
        up = tl.dot(left, tl.load(z + at), up)
    tl.store(out + rows[:, None] * n + cols[None, :], (gate * tl.sigmoid(gate) * up).to(tl.float16))


@triton.jit
def convolution(x, y, z, out, n, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """Nested loops, with masked loads inside."""
    rows, cols, depth = tl.arange(0, BM), tl.arange(0, BN), tl.arange(0, BK)
    acc = tl.zeros((BM, BN), tl.float32)
    for tap in range(0, n):
        pixel = tl.program_id(0) * BM + rows + tap - n // 2
        inside = (pixel >= 0) & (pixel < n * n)
        for start in range(0, n, BK):
            left = tl.load(x + pixel[:, None] * n + start + depth[None, :], inside[:, None], 0.0)
            right = tl.load(y + (tap * n + start + depth[:, None]) * BN + cols[None, :])
            acc = tl.dot(left, right, acc)
    acc = tl.maximum(acc + tl.load(z + cols)[None, :], 0.0)
    tl.store(out + rows[:, None] * n + cols[None, :], acc.to(tl.float16))


@triton.jit
def backward(x, y, z, out, n, BM: tl.constexpr, BN: tl.constexpr, D: tl.constexpr):
    """The key and value gradients of attention: four products and two accumulators."""
    cols, dims = tl.arange(0, BN), tl.arange(0, D)
    tile = cols[:, None] * D + dims[None, :]
    key, value = tl.load(y + tile), tl.load(z + tile)
    d_key = tl.zeros((BN, D), tl.float32)
    d_value = tl.zeros((BN, D), tl.float32)
    for start in range(0, n, BM):
        at = (start + tl.arange(0, BM))[:, None] * D + dims[None, :]
        query, d_out = tl.load(x + at), tl.load(out + at)
        weight = tl.exp2(tl.dot(key, tl.trans(query)))
        d_value = tl.dot(weight.to(tl.float16), d_out, d_value)
        d_score = weight * tl.dot(value, tl.trans(d_out))
        d_key = tl.dot(d_score.to(tl.float16), query, d_key)
    tl.store(y + tile, d_key.to(tl.float16))
    tl.store(z + tile, d_value.to(tl.float16))


@triton.jit
def moments(x, y, z, out, n, BLOCK: tl.constexpr):
    """Running statistics of columns, with no matrix instructions."""
    cols = tl.arange(0, BLOCK)
    mean = tl.zeros((BLOCK,), tl.float32)
    spread = tl.zeros((BLOCK,), tl.float32)
    top = tl.zeros((BLOCK,), tl.float32)
    for row in range(0, n):
        value = tl.load(x + row * BLOCK + cols).to(tl.float32)
        step = value - mean
        mean += step * (1.0 / (row + 1))
        spread += step * (value - mean)
        top = tl.maximum(top, value)
    tl.store(y + cols, mean.to(tl.float16))
    tl.store(z + cols, spread.to(tl.float16))
    tl.store(out + cols, top.to(tl.float16))


@triton.jit
def scan(x, y, z, out, n, BLOCK: tl.constexpr):
    """A softmax and its running sum, in straight-line code."""
    cols = tl.arange(0, BLOCK)
    value = tl.load(x + cols, cols < n, -1e4).to(tl.float32) * tl.load(y + cols).to(tl.float32)
    weight = tl.exp(value - tl.max(value))
    tl.store(z + cols, value.to(tl.float16), cols < n)
    tl.store(out + cols, (tl.cumsum(weight) / tl.sum(weight)).to(tl.float16), cols < n)


# kernel, block sizes, waves per EU, GPUs
BUILDS = [
    (gated, (128, 128, 64), 2, "gfx90a gfx950"),
    (gated, (256, 128, 64), 0, "gfx942"),
    (gated, (128, 64, 32), 0, "gfx1100"),
    (convolution, (128, 128, 32), 4, "gfx942"),
    (convolution, (128, 128, 64), 0, "gfx1201"),
    (backward, (64, 128, 128), 0, "gfx908 gfx942"),
    (backward, (32, 128, 128), 2, "gfx950"),
    (backward, (32, 64, 64), 0, "gfx1201"),
    (moments, (8192,), 4, "gfx90a"),
    (moments, (8192,), 0, "gfx1030"),
    (scan, (16384,), 4, "gfx942"),
]


def build(kernel, blocks, waves, gpu):
    names = kernel.arg_names
    signature = dict(zip(names, ["*fp16"] * 4 + ["i32"] + ["constexpr"] * len(blocks)))
    aligned = {(index,): [["tt.divisibility", 16]] for index in range(5)}
    source = ASTSource(kernel, signature, dict(zip(names[5:], blocks)), aligned)
    target = GPUTarget("hip", gpu, 32 if gpu.startswith("gfx1") else 64)
    return triton.compile(source, target, {"num_warps": 4, "waves_per_eu": waves}).asm["llir"]


out = Path(sys.argv[1])
out.mkdir(parents=True, exist_ok=True)
for kernel, blocks, waves, gpus in BUILDS:
    for gpu in gpus.split():
        shape = "x".join(map(str, blocks)) + (f"-eu{waves}" if waves else "")
        (out / f"{kernel.__name__}-{shape}.{gpu}.ll").write_text(build(kernel, blocks, waves, gpu))
