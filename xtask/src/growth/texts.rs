//! Code of any size, in shapes that tempt an algorithm to be quadratic, and in each input form.

use std::fmt::Write;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Shape {
    OneBlock,
    /// Of two instructions, in loops of eight.
    TinyBlocks,
    /// Each may leave for the last.
    EarlyExits,
    /// Each loop is inside the one before it.
    NestedLoops,
    /// Of twenty instructions each.
    ManyFunctions,
    /// In one block, half of the instructions write a register and the other half read them.
    AllLive,
    /// The same in tiny blocks.
    AllLiveInBlocks,
    /// Matrix instructions on eight accumulators, in tiny blocks.
    Accumulators,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Form {
    Mir,
    Dump,
    Assembly,
    Excerpt,
    Diff,
    /// With a check for each instruction.
    Test,
}

#[derive(Clone, Copy)]
enum Line {
    Label(usize),
    Define(usize),
    /// The result and its two sources.
    Add([usize; 3]),
    Multiply(usize),
    Branch(usize),
    End,
}

/// With `is_edited`, about one instruction in a hundred is there twice.
pub fn write(form: Form, shape: Shape, instructions: usize, is_edited: bool) -> String {
    let size = if shape == Shape::ManyFunctions { 20 } else { instructions };
    let repeat = |(index, line): (usize, Line)| {
        let is_repeated = is_edited && index % 97 == 7 && !matches!(line, Line::Label(_));
        std::iter::repeat_n(line, 1 + usize::from(is_repeated))
    };
    let lines: Vec<_> = function(shape, size).into_iter().enumerate().flat_map(repeat).collect();
    let mut text = String::from(match form {
        Form::Test => {
            "# RUN: llc -mtriple=amdgcn -mcpu=gfx942 -run-pass=twoaddressinstruction %s -o - \
             | FileCheck %s\n"
        }
        Form::Assembly => ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n",
        Form::Diff => "@@ -1,1 +1,1 @@\n",
        _ => "",
    });
    let each = |spell: &dyn Fn(&Line) -> String| lines.iter().map(spell).collect::<String>();
    let body = each(&|line| format!("  {}\n", line.as_mir()));
    for index in 0..instructions / size {
        let mir = format!("---\nname: f{index}\ntracksRegLiveness: true\nbody: |\n{body}...\n");
        _ = match form {
            Form::Mir => write!(text, "{mir}"),
            Form::Dump => ["first", "second"].iter().try_for_each(|pass| {
                writeln!(text, "# *** IR Dump After A Pass ({pass}) ***:")?;
                writeln!(text, "# Machine code for function f{index}: TracksLiveness\n")?;
                writeln!(text, "{body}\n# End machine code for function f{index}.\n")
            }),
            Form::Assembly => write!(text, "f{index}:\n{}", each(&|line| line.as_assembly(index))),
            Form::Excerpt => write!(text, "name: f{index}\n{body}  …\n  S_NOP 0\n"),
            Form::Diff => mir.lines().try_for_each(|line| match line.contains("7:vgpr") {
                true => writeln!(text, "-{line}\n+{}", line.replace("ADD", "SUB")),
                false => writeln!(text, " {line}"),
            }),
            Form::Test => {
                write!(
                    text,
                    "# CHECK-LABEL: name: f{index}{{{{$}}}}\n{}{mir}",
                    each(&Line::as_check)
                )
            }
        };
    }
    text
}

fn function(shape: Shape, size: usize) -> Vec<Line> {
    let is_one_block = matches!(shape, Shape::OneBlock | Shape::AllLive);
    let blocks = if is_one_block { 1 } else { size / 2 };
    let mut lines = vec![Line::Label(0), Line::Define(0)];
    for number in 1..size {
        let block = number / 2;
        if !is_one_block && number % 2 == 0 {
            lines.push(Line::Label(block));
        }
        lines.push(match shape {
            Shape::AllLive | Shape::AllLiveInBlocks => {
                Line::Add([number, number - 1, number.saturating_sub(size / 2)])
            }
            Shape::Accumulators => Line::Multiply(number % 8),
            _ => Line::Add([number, number - 1, number.saturating_sub(50)]),
        });
        let destination = match shape {
            _ if is_one_block || number % 2 == 0 => None,
            Shape::EarlyExits => Some(blocks),
            Shape::NestedLoops => (2 * block >= blocks).then(|| blocks - block),
            _ => (block % 8 == 0 && block > 0).then(|| block - 7),
        };
        lines.extend(destination.map(Line::Branch));
    }
    lines.extend([Line::Label(blocks), Line::End]);
    lines
}

impl Line {
    fn as_mir(&self) -> String {
        match *self {
            Self::Label(block) => format!("bb.{block}:"),
            Self::Define(result) => format!("%{result}:vgpr_32 = IMPLICIT_DEF"),
            Self::Add([result, first, second]) => format!(
                "%{result}:vgpr_32 = V_ADD_U32_e32 %{first}:vgpr_32, %{second}:vgpr_32, \
                 implicit $exec"
            ),
            Self::Multiply(sum) => format!(
                "%sum{sum}:areg_128_align2 = V_MFMA_F32_16X16X4F32_e64 %0, %0, %sum{sum}, 0, 0, 0, \
                 implicit $mode, implicit $exec"
            ),
            Self::Branch(block) => format!("S_CBRANCH_EXECNZ %bb.{block}, implicit $exec"),
            Self::End => "S_ENDPGM 0".into(),
        }
    }

    fn as_assembly(&self, function: usize) -> String {
        match *self {
            Self::Label(block) => format!(".LBB{function}_{block}:\n"),
            Self::Define(result) => format!("v_mov_b32 v{result}, 0\n"),
            Self::Add(registers) => {
                let [result, first, second] = registers.map(|register| register % 256);
                format!("v_add_u32 v{result}, v{first}, v{second}\n")
            }
            Self::Multiply(sum) => {
                let sum = format!("a[{}:{}]", 4 * sum, 4 * sum + 3);
                format!("v_mfma_f32_16x16x4_f32 {sum}, v0, v0, {sum}\n")
            }
            Self::Branch(block) => format!("s_cbranch_execnz .LBB{function}_{block}\n"),
            Self::End => "s_endpgm\n".into(),
        }
    }

    fn as_check(&self) -> String {
        match *self {
            Self::Define(result) => {
                format!("# CHECK: [[R{result}:%[0-9]+]]:vgpr_32 = IMPLICIT_DEF\n")
            }
            Self::Add([result, first, second]) => format!(
                "# CHECK: [[R{result}:%[0-9]+]]:vgpr_32 = V_ADD_U32_e32 [[R{first}]], [[R{second}]]\n"
            ),
            Self::Multiply(_) => "# CHECK: = V_MFMA_F32_16X16X4F32_e64 {{%[0-9]+}}\n".into(),
            _ => String::new(),
        }
    }
}
