use mirscope_report::chart::{Figure, svg};
use mirscope_report::explorer::Explorer;
use mirscope_report::{Document, Options};
use serde_json::{Value, json};

fn document(name: &str, body: &str) -> Document {
    let lines: String = body.lines().map(|line| format!("  {}\n", line.trim())).collect();
    let run = "# RUN: llc -mtriple=amdgcn -mcpu=gfx942 %s";
    Document::read("k.mir", format!("{run}\n---\nname: {name}\nbody: |\n{lines}"))
}

/// The explorer's data for a gfx942 function whose body starts on line 5.
fn explore(body: &str) -> Value {
    let document = document("f", body);
    json!(Explorer::new(&document.analyze(0, &Options::default()), &[]))
}

#[test]
fn debug_instructions_take_no_place_on_the_axis() {
    let data = explore(
        "bb.0:
         DBG_VALUE $noreg, $noreg
         %0:vgpr_32 = IMPLICIT_DEF
         DBG_VALUE %0, $noreg
         S_ENDPGM 0, implicit %0",
    );
    assert_eq!(data["code"]["line"], json!([7, 9]));
    assert_eq!(data["blocks"]["start"], json!([0, 2]));
    assert_eq!(data["registers"]["segments"], json!({"start": [1], "end": [3], "lanes": [1]}));
    assert_eq!(data["pressure"][0]["after"], json!([1, 0]));
}

#[test]
fn an_instruction_reads_a_register_once_and_then_writes_it() {
    let data = explore(
        "bb.0:
         %0:vreg_64_align2 = IMPLICIT_DEF
         %0.sub1:vreg_64_align2 = V_ADD_U32_e32 %0.sub0, %0.sub1, implicit $exec",
    );
    let accesses = &data["registers"]["accesses"];
    assert_eq!(accesses["instruction"], json!([0, 1, 1]));
    assert_eq!(accesses["lanes"], json!([0b11, 0b11, 0b10]));
    assert_eq!(accesses["flags"], json!([1, 2, 1 | 4]), "a def, a last use and a dead def");
}

#[test]
fn a_loop_with_other_code_in_its_midst_is_shaded_in_two_parts() {
    let data = explore(
        "bb.0:
         S_NOP 0
         bb.1:
         S_CBRANCH_SCC1 %bb.3, implicit undef $scc
         bb.2:
         S_ENDPGM 0
         bb.3:
         S_BRANCH %bb.1",
    );
    let band = |start: u32| json!({"start": start, "end": start + 1, "label": "loop bb.1"});
    assert_eq!(data["chart"]["bands"], json!([band(1), band(3)]));
}

#[test]
fn the_steps_nearest_to_the_peak_come_first() {
    let defs: String =
        (0..3).map(|at| format!("%{at}:vreg_1024_align2 = IMPLICIT_DEF\n")).collect();
    let data = explore(&format!(
        "bb.0:\n{defs}%3:vgpr_32 = IMPLICIT_DEF\nS_ENDPGM 0, implicit %0, implicit %1, implicit %2"
    ));
    let panel = &data["chart"]["panels"][0];
    assert_eq!(panel["peak"]["value"], 97);
    assert_eq!(panel["rules"][0]["label"], "5 waves at ≤ 96");
}

#[test]
fn scalar_code_leads_with_its_sgprs() {
    let data = explore("bb.0:\n%0:sreg_32 = S_MOV_B32 0\nS_ENDPGM 0, implicit %0");
    assert_eq!(data["chart"]["panels"][0]["curves"][0]["label"], "SGPR");
}

#[test]
fn the_svg_is_well_formed_whatever_the_name() {
    let document = document("'</text><b>&\u{1}'", "bb.0:\n%0:vgpr_32 = IMPLICIT_DEF");
    let text = svg::document(&Figure::all_in(&document, &Options::default()));
    let picture = roxmltree::Document::parse(&text).expect("well-formed XML");
    let texts: Vec<_> = picture.descendants().filter(|node| node.has_tag_name("text")).collect();
    assert_eq!(texts[0].text(), Some("</text><b>&\u{fffd} · gfx942 · k.mir"));
    assert!(texts.iter().any(|node| node.text() == Some("peak 1")));
}

#[test]
fn a_small_curve_keeps_a_peak_of_one_instruction() {
    let quiet = "S_NOP 0\n".repeat(5000);
    let document = document("f", &format!("bb.0:\n{quiet}%0:vgpr_32 = IMPLICIT_DEF\n{quiet}"));
    let curve = svg::sparkline(&document.analyze(0, &Options::default()));
    assert_eq!(curve.matches("V1.0").count(), 1, "one step up to the top: {curve}");
    assert!(curve.len() < 400);
}
