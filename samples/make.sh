#!/usr/bin/env bash
# Remakes the compiled samples. Usage: samples/make.sh FOLDER_OF_TRITON_KERNELS
set -euo pipefail
kernels=$1
samples=$(dirname "$0")

# sample NAME KERNEL STOP TITLE DESCRIPTION
sample() {
  {
    printf '# %s\n# %s\n' "$4" "$5"
    # From standard input, so that no path ends up in the module's name.
    "${LLC:-llc-22}" -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 -O3 -simplify-mir "$3" -o - <"$kernels/$2" |
      sed 's|directory: "[^"]*site-packages/|directory: "|'
  } >"$samples/$1"
}

sample gemm.mir gemm-64x64x32-w4.gfx942.ll -stop-before=greedy \
  "GEMM before allocation" \
  "A 64x64 Triton tile for gfx942. See what is live at the peak of its loop."
sample gemm-allocated.mir gemm-64x64x32-w4.gfx942.ll -stop-after=virtregrewriter,2 \
  "GEMM after allocation" \
  "The same kernel in physical registers, with a map of the register file."
sample gemm-spilling.mir gemm-128x128x64-w4-eu4.gfx942.ll -stop-after=virtregrewriter,2 \
  "GEMM that spills" \
  "A 128x128 tile held to 128 VGPRs by amdgpu-waves-per-eu. Follow a reload back to its spill."
sample attention.mir triton-cache/attention.llir -stop-before=greedy \
  "Attention with source lines" \
  "Each live value leads to the line of Python that made it. Its dynamic LDS is 12288 bytes."

# Each of the other forms also starts with its title and its description.
compile() {
  "${LLC:-llc-22}" -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 -O3 "$@"
}

{
  echo "# A kernel pass by pass"
  echo "# The log of llc -print-after-all. See which pass raised the pressure, and what it changed."
  compile -print-after-all -o /dev/null <"$kernels/gemm-64x64x32-w4.gfx942.ll" 2>&1
} | zstd -19 --quiet >"$samples/passes.log.zst"

{
  echo "; GEMM as assembly"
  echo "; What llc -S or clang -S writes, with its accumulators and its wait states."
  compile -o - <"$kernels/gemm-64x64x32-w4.gfx942.ll"
} >"$samples/gemm-assembly.s"

cache=$(mktemp -d)
cp "$kernels/triton-cache/attention.json" "$cache"
{
  echo "; A folder of Triton's cache"
  echo "; Packed as a .tar.gz. It opens as one kernel, with its LDS size and its lines of Python."
  cat "$kernels/triton-cache/attention.amdgcn"
} | sed 's|"/[^"]*site-packages/|"|' >"$cache/attention.amdgcn"
tar -C "$cache" --owner=0 --group=0 --numeric-owner --mtime=@0 -c attention.amdgcn attention.json |
  gzip -9n >"$samples/triton-cache.tar.gz"
rm -r "$cache"
