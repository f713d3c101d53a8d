/** Makes MIR of any length: a chain of loops that load, multiply and accumulate. */

const LOOP_LENGTH = 200;
const ACCUMULATORS = 8;
const WINDOW = 48;

/** A gfx942 kernel of exactly `length` instructions, before or after register allocation. */
export function generateKernel(length, { allocated = false } = {}) {
  const names = allocated ? physicalNames() : virtualNames();
  const lines = ["  bb.0:"];
  let count = 0;
  const emit = (text) => {
    lines.push(`    ${text}`);
    count++;
  };
  const accumulators = Array.from({ length: ACCUMULATORS }, (_, index) => names.accumulator(index));
  for (const { def } of accumulators) emit(`${def} = IMPLICIT_DEF`);
  const pair = names.pair();
  emit(`${pair.def} = IMPLICIT_DEF`);
  const recent = [];
  const fresh = () => {
    const value = names.value();
    recent.push(value.use);
    if (recent.length > WINDOW) recent.shift();
    return value.def;
  };
  emit(`${fresh()} = V_MOV_B32_e32 0, implicit $exec`);

  let seed = 1;
  const pick = () => {
    seed = (seed * 48271) % 2147483647;
    return recent[seed % recent.length];
  };
  let block = 1;
  for (; count < length - 1; block++) {
    lines.push(`  bb.${block}:`);
    const end = Math.min(count + LOOP_LENGTH, length - 1);
    while (count < end - 1) {
      const { def, use } = accumulators[(count >> 3) % ACCUMULATORS];
      const [first, second] = [pick(), pick()];
      if (count % 8 === 0) {
        const operands = `${pair.use}, ${pair.use}, ${use}, 0, 0, 0, implicit $mode, implicit $exec`;
        emit(`${def} = V_MFMA_F32_32X32X8F16_mac_e64 ${operands}`);
      } else {
        emit(`${fresh()} = V_ADD_U32_e32 ${first}, ${second}, implicit $exec`);
      }
    }
    emit(`S_CBRANCH_SCC1 %bb.${block}, implicit undef $scc`);
  }
  lines.push(`  bb.${block}:`);
  emit(`S_ENDPGM 0, ${accumulators.map(({ use }) => `implicit ${use}`).join(", ")}`);
  const run = "# RUN: llc -mtriple=amdgcn -mcpu=gfx942 -run-pass=none -o - %s";
  return `${run}\n---\nname: generated\nbody: |\n${lines.join("\n")}\n...\n`;
}

function virtualNames() {
  let next = 0;
  const named = (registerClass) => () => ({ def: `%${next}:${registerClass}`, use: `%${next++}` });
  return {
    accumulator: named("areg_512_align2"),
    pair: named("vreg_64_align2"),
    value: named("vgpr_32"),
  };
}

function physicalNames() {
  let next = 0;
  const tuple = (file, first, width) => {
    const name = `$${Array.from({ length: width }, (_, lane) => file + (first + lane)).join("_")}`;
    return { def: name, use: name };
  };
  return {
    accumulator: (index) => tuple("agpr", 16 * index, 16),
    pair: () => tuple("vgpr", 0, 2),
    value: () => tuple("vgpr", 2 + (next++ % (2 * WINDOW)), 1),
  };
}
