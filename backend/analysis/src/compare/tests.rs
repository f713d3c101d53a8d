use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[test]
fn renumbered_registers_blocks_and_slots_are_no_change() {
    check(
        "bb.0:
         %0:vgpr_32 = V_MOV_B32_e32 %stack.0, implicit $exec
         bb.1:
         %1:vgpr_32 = DS_READ_B32_gfx9 %0, 0, 0, implicit $exec :: (load (s32) from %ir.4, !noalias !2)
         S_CBRANCH_EXECZ %bb.1, implicit $exec",
        "bb.3:
         %7:vgpr_32 = V_MOV_B32_e32 %stack.2, implicit $exec
         bb.0:
         %x:vgpr_32 = DS_READ_B32_gfx9 %7, 0, 0, implicit $exec :: (load (s32) from %ir.19, !noalias !5)
         S_CBRANCH_EXECZ %bb.0, implicit $exec",
        &[],
    );
}

#[test]
fn reading_another_value_marks_that_operand_alone() {
    check(
        "%0:sreg_32 = S_MOV_B32 1
         %1:sreg_32 = S_MOV_B32 2
         %2:sreg_32 = S_MUL_I32 %0, %1
         S_ENDPGM 0, implicit %2",
        "%5:sreg_32 = S_MOV_B32 1
         %6:sreg_32 = S_MOV_B32 2
         %7:sreg_32 = S_MUL_I32 %5, %5
         S_ENDPGM 0, implicit %7",
        &["Changed 2 2: [%1] [%5]"],
    );
}

#[test]
fn a_class_an_immediate_and_a_memory_operand_are_each_a_change() {
    check(
        "%0:vgpr_32 = IMPLICIT_DEF
         %1:vgpr_32 = DS_READ_B32_gfx9 %0, 4, 0, implicit $exec :: (load (s32))",
        "%0:av_32 = IMPLICIT_DEF
         %1:vgpr_32 = DS_READ_B32_gfx9 %0, 8, 0, implicit $exec :: (volatile load (s32))",
        &[
            "Changed 0 0: [%0:vgpr_32] [%0:av_32]",
            "Changed 1 1: [4|(load (s32))] [8|(volatile load (s32))]",
        ],
    );
}

#[test]
fn twins_are_told_apart_by_their_readers() {
    check(
        "%0:sreg_32 = S_MOV_B32 0
         %1:sreg_32 = S_MOV_B32 0
         S_NOP 1, implicit %0
         S_NOP 2, implicit %1",
        "%0:sreg_32 = S_MOV_B32 0
         S_NOP 2, implicit %0",
        &["Removed 0 -", "Removed 2 -"],
    );
}

#[test]
fn new_constants_above_below_and_among_twins_shift_none_of_them() {
    let program = |[first, middle, last]: [u32; 3], [a, b, c, d, e]: [u32; 5]| {
        format!(
            "%{a}:sreg_32 = S_MOV_B32 {first}
             %{b}:sreg_32 = S_MUL_I32 %{a}, {middle}
             %{c}:sreg_32 = S_MUL_I32 %{b}, 3
             %{d}:sreg_32 = S_MUL_I32 %{c}, {last}
             %{e}:sreg_32 = S_MUL_I32 %{d}, {first}"
        )
    };
    check(
        &program([1, 3, 4], [0, 1, 2, 3, 4]),
        &program([2, 5, 3], [9, 8, 7, 6, 5]),
        &[
            "Changed 0 0: [1] [2]",
            "Changed 1 1: [3] [5]",
            "Changed 3 3: [4] [3]",
            "Changed 4 4: [1] [2]",
        ],
    );
}

#[test]
fn one_change_in_a_run_of_twins_shifts_none_of_them() {
    let twins = |constants: [u32; 5]| constants.map(|it| format!("S_NOP {it}\n")).concat();
    check(&twins([0; 5]), &twins([0, 0, 7, 0, 0]), &["Changed 2 2: [0] [7]"]);
}

#[test]
fn twins_whose_readers_are_on_another_path_move_rather_than_change() {
    let program = |name: u32, lanes: [u32; 2]| {
        let zeros = lanes.map(|lane| format!("%{name}.sub{lane}:vreg_64 = V_MOV_B32_e32 0\n"));
        format!(
            "bb.0:\n {} S_CBRANCH_EXECZ %bb.2, implicit $exec
             bb.1:\n %{name}:vreg_64 = COPY $vgpr0_vgpr1
             bb.2:\n S_ENDPGM 0, implicit %{name}",
            zeros.concat()
        )
    };
    check(&program(0, [0, 1]), &program(5, [1, 0]), &["moved Same 0 -", "moved Same - 1"]);
}

#[test]
fn hoisting_out_of_a_loop_is_a_move_though_the_order_stays() {
    check(
        "bb.0:
         S_NOP 0
         bb.1:
         %0:sreg_32 = S_MOV_B32 7
         S_NOP 1, implicit %0
         S_CBRANCH_EXECZ %bb.1, implicit $exec",
        "bb.0:
         S_NOP 0
         %0:sreg_32 = S_MOV_B32 7
         bb.1:
         S_NOP 1, implicit %0
         S_CBRANCH_EXECZ %bb.1, implicit $exec",
        &["moved Same - 1", "moved Same 1 -"],
    );
}

#[test]
fn splitting_a_block_moves_nothing() {
    check(
        "bb.0:\n S_NOP 0\n bb.1:\n S_NOP 1\n S_NOP 2\n S_ENDPGM 0",
        "bb.0:\n S_NOP 0\n bb.1:\n S_NOP 1\n bb.2:\n S_NOP 2\n S_ENDPGM 0",
        &["Changed bb1 bb1", "Added - bb2"],
    );
}

#[test]
fn a_branch_to_another_block_is_a_change() {
    check(
        "bb.0:\n S_BRANCH %bb.1\n bb.1:\n S_NOP 1\n bb.2:\n S_ENDPGM 0",
        "bb.0:\n S_BRANCH %bb.2\n bb.1:\n S_NOP 1\n bb.2:\n S_ENDPGM 0",
        &["Changed bb0 bb0", "Changed 0 0: [%bb.1] [%bb.2]"],
    );
}

#[test]
fn a_fold_pairs_across_opcodes_and_numberings() {
    check(
        "%0:vgpr_32 = COPY $vgpr0
         %1:vgpr_32 = COPY $vgpr1
         %2:vgpr_32 = V_MOV_B32_e32 1078523331, implicit $exec
         %3:vgpr_32 = V_MAC_F32_e32 %2, %0, %1, implicit $mode, implicit $exec
         S_ENDPGM 0, implicit %3",
        "%4:vgpr_32 = COPY $vgpr0
         %5:vgpr_32 = COPY $vgpr1
         %6:vgpr_32 = V_MADMK_F32 %4, 1078523331, %5, implicit $mode, implicit $exec
         S_ENDPGM 0, implicit %6",
        &["Removed 2 -", "Changed 3 2: [V_MAC_F32_e32|%2] [V_MADMK_F32|1078523331]"],
    );
}

#[test]
fn allocation_is_told_apart_from_other_changes() {
    check(
        "%0:sreg_32 = COPY $sgpr4
         %1:sreg_32 = S_MUL_I32 %0, 3
         S_ENDPGM 0, implicit %1",
        "$sgpr0 = S_MUL_I32 killed $sgpr4, 3
         S_ENDPGM 0, implicit $sgpr0",
        &[
            "Removed 0 -",
            "Reassigned 1 0: [%1:sreg_32|%0] [$sgpr0|killed $sgpr4]",
            "Reassigned 2 1: [implicit %1] [implicit $sgpr0]",
        ],
    );
}

#[test]
fn debug_instructions_are_left_out() {
    check("S_NOP 0\n DBG_VALUE $noreg, $noreg\n S_ENDPGM 0", "S_NOP 0\n S_ENDPGM 0", &[]);
}

#[test]
fn lines_that_could_not_be_read_differ_if_their_text_does() {
    let [before, after] = ["S_NOP 0, ?one", "S_NOP 0, ?two"].map(function);
    assert_eq!(align(&before, &after).rows[1].change, Change::Changed);
}

#[test]
fn as_text_a_renumbering_is_a_change() {
    let sides =
        ["%0:sreg_32 = S_MOV_B32 1\n S_NOP 0", "%1:sreg_32 = S_MOV_B32 1\n S_NOP 0"].map(function);
    let alignment = align_text(&sides[0], &sides[1]);
    assert_eq!(describe(&sides, &alignment), ["Changed 0 0: [%0:sreg_32] [%1:sreg_32]"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), ..ProptestConfig::default() })]

    #[test]
    fn any_renumbering_is_no_change((steps, names) in program()) {
        check(&print(&steps, &in_order(&steps), &in_order(&steps)), &print(&steps, &in_order(&steps), &names), &[]);
    }

    #[test]
    fn any_schedule_is_moves_alone((steps, names) in program()) {
        let before = print(&distinct(&steps), &in_order(&steps), &in_order(&steps));
        let after = print(&distinct(&steps), &schedule(&steps, &names), &names);
        let alignment = align(&function(&before), &function(&after));
        for row in alignment.rows {
            prop_assert!(row.is_label() || row.change == Change::Same, "{before}\n\n{after}");
        }
    }

    #[test]
    fn one_new_constant_is_one_change((steps, names) in program(), pick: prop::sample::Index) {
        let (steps, mut edited) = (distinct(&steps), distinct(&steps));
        let at = pick.index(steps.len());
        edited[at].constant = 999;
        let order = in_order(&steps);
        let expected = format!("Changed {at} {at}: [{}] [999]", steps[at].constant);
        check(&print(&steps, &order, &order), &print(&edited, &order, &names), &[&expected]);
    }

    #[test]
    fn every_line_shows_once_and_in_order((first, _) in program(), (second, _) in program()) {
        let sides = [first, second].map(|it| function(&print(&it, &in_order(&it), &in_order(&it))));
        for alignment in [align(&sides[0], &sides[1]), align_text(&sides[0], &sides[1])] {
            for (side, function) in sides.iter().enumerate() {
                let shown: Vec<_> = alignment.rows.iter().filter_map(|row| row.lines[side]).collect();
                prop_assert_eq!(shown, Listing::new(function).lines());
            }
            for (at, row) in (0..).zip(&alignment.rows) {
                let back = row.other_end.map(|other| alignment.rows[other as usize].other_end);
                prop_assert!(back.is_none_or(|back| back == Some(at)));
            }
        }
    }
}

/// One instruction of a generated program: a constant, or a product of earlier results.
#[derive(Clone, Debug)]
struct Step {
    inputs: Vec<usize>,
    constant: usize,
    starts_block: bool,
}

/// Steps that are much alike, and a permutation of their numbers.
fn program() -> impl Strategy<Value = (Vec<Step>, Vec<usize>)> {
    let step = (prop::collection::vec(any::<prop::sample::Index>(), 0..3), 0..2usize, 0..8);
    prop::collection::vec(step, 1..40).prop_flat_map(|raw| {
        let steps = raw.into_iter().enumerate().map(|(at, (inputs, constant, roll))| Step {
            inputs: inputs.iter().filter(|_| at > 0).map(|input| input.index(at)).collect(),
            constant,
            starts_block: roll == 0,
        });
        let steps: Vec<_> = steps.collect();
        (Just(steps.clone()), Just(in_order(&steps)).prop_shuffle())
    })
}

/// The same program with no two steps that compute the same, so that there is one right answer.
fn distinct(steps: &[Step]) -> Vec<Step> {
    let is_repeat =
        |at: usize| steps[..at].iter().any(|earlier| earlier.inputs == steps[at].inputs);
    let step = |(at, step): (usize, &Step)| Step {
        constant: if is_repeat(at) { at + 2 } else { step.constant },
        ..step.clone()
    };
    steps.iter().enumerate().map(step).collect()
}

fn in_order(steps: &[Step]) -> Vec<usize> {
    (0..steps.len()).collect()
}

/// An order in which every step follows its inputs, and otherwise goes by `priorities`.
fn schedule(steps: &[Step], priorities: &[usize]) -> Vec<usize> {
    let mut order = Vec::new();
    while let Some(&next) = priorities.iter().find(|&at| {
        !order.contains(at) && steps[*at].inputs.iter().all(|input| order.contains(input))
    }) {
        order.push(next);
    }
    order
}

fn print(steps: &[Step], order: &[usize], names: &[usize]) -> String {
    let mut text = "bb.100:\n".to_owned();
    for (position, &at) in order.iter().enumerate() {
        if steps[position].starts_block {
            text += &format!("bb.{}:\n", names[position]);
        }
        let inputs: String =
            steps[at].inputs.iter().map(|&it| format!(", implicit %{}", names[it])).collect();
        text += &format!("%{}:sreg_32 = S_MOV_B32 {}{inputs}\n", names[at], steps[at].constant);
    }
    text
}

#[track_caller]
fn check(before: &str, after: &str, expected: &[&str]) {
    let sides = [before, after].map(function);
    assert_eq!(describe(&sides, &align(&sides[0], &sides[1])), expected, "\n{before}\n\n{after}");
}

fn function(body: &str) -> Function {
    mirscope_mir::read_body(body).functions.remove(0)
}

/// Each row that is not the same and in place: its change, its two lines, and what is marked.
fn describe(sides: &[Function; 2], alignment: &Alignment) -> Vec<String> {
    let describe_row = |(at, row): (u32, &Row)| {
        let [before, after] = row.lines.map(|line| match line {
            Some(Line::Label(block)) => format!("bb{}", block.0),
            Some(Line::Instruction(index)) => index.to_string(),
            None => "-".into(),
        });
        let [old, new] = [0, 1].map(|side| -> Vec<_> {
            let marks = alignment.marks.iter().filter(|mark| (mark.row, mark.side) == (at, side));
            marks.map(|mark| sides[side].text(mark.span)).collect()
        });
        let marks = format!(": [{}] [{}]", old.join("|"), new.join("|"));
        let moved = if row.other_end.is_some() { "moved " } else { "" };
        format!("{moved}{:?} {before} {after}{}", row.change, marks.trim_start_matches(": [] []"))
    };
    let rows = (0..).zip(&alignment.rows);
    rows.filter(|(_, row)| row.change != Change::Same || row.other_end.is_some())
        .map(describe_row)
        .collect()
}
