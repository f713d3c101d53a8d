//! `mirscope layout` and its routes.

use crate::process::mirscope;
use crate::site::Site;

#[tokio::test]
async fn the_command_and_the_route_give_the_same_table() {
    let arguments =
        "layout V_MFMA_F32_16X16X1F32_e64 --mcpu gfx908 --matrix B --blgp 2 --format csv";
    let output = mirscope(arguments).output().unwrap();
    let path = "/api/v1/layouts/v_mfma_f32_16x16x1f32?mcpu=gfx908&matrix=B&blgp=2&format=csv";
    let reply = Site::new().await.get(path).await;
    assert!(reply.text().starts_with("lane,v0\n32,B[0][0].B0 B[0][0].B2\n"), "{}", reply.text());
    assert_eq!(output.stdout, reply.body);
}

#[test]
fn text_leads_with_the_shape() {
    let output = mirscope("layout v_wmma_f16_16x16x16_f16 --mcpu gfx1100 --matrix d --opsel 4")
        .output()
        .unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(
        text.starts_with(
            "v_wmma_f16_16x16x16_f16 on gfx1100, wave32: 16×16×16 f16 → f16, 32 cycles."
        )
    );
    assert!(text.contains("lane  v0.[31:16]  v1.[31:16]"), "{text}");
}

#[test]
fn an_instruction_of_another_gpu_is_unusable_input() {
    let output =
        mirscope("layout v_mfma_f32_16x16x32_f16 --mcpu gfx942 --matrix A").output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8(output.stderr).unwrap().contains("It exists on gfx950."));
}

#[tokio::test]
async fn bad_requests_say_what_to_change() {
    let site = Site::new().await;
    let cases = [
        ("v_add_f32?mcpu=gfx942", 404, "such as v_mfma_"),
        ("v_mfma_f32_0x0x0f32?mcpu=gfx942", 404, "is not a matrix instruction"),
        ("v_mfma_f32_4x4x1f32", 400, "mcpu"),
        ("v_mfma_f32_4x4x1f32?mcpu=gfx900", 422, "No layouts are known for gfx900"),
        ("v_mfma_f32_4x4x1f32?mcpu=gfx908&wave=32", 422, "no wave32 mode"),
        ("v_mfma_f32_4x4x1f32?mcpu=gfx908&matrix=K", 422, "sparsity index"),
        ("v_mfma_f32_4x4x1f32?mcpu=gfx908&matrix=A&cbsz=4294967295", 422, "at most 4"),
    ];
    for (request, status, words) in cases {
        site.get(&format!("/api/v1/layouts/{request}")).await.check_problem(status, words);
    }
}
