//! Dumps, bundles and LLVM IR, through the router and the binary.

use serde_json::{Value, json};

use crate::POLYNOMIAL;
use crate::process::run;
use crate::site::Site;

/// A log of `k` after each pass, which leaves it with that many registers live.
fn log(passes: &[(&str, usize)]) -> String {
    let printing = |(pass, live): &(&str, usize)| {
        let defs: String =
            (0..*live).map(|it| format!("  %{it}:vgpr_32 = IMPLICIT_DEF\n")).collect();
        let uses: String = (0..*live).map(|it| format!(", implicit %{it}:vgpr_32")).collect();
        format!(
            "# *** IR Dump After Title ({pass}) ***:\n# Machine code for function k: NoPHIs\n\n\
             bb.0:\n{defs}  S_ENDPGM 0{uses}\n\n# End machine code for function k.\n\n"
        )
    };
    passes.iter().map(printing).collect()
}

const PASSES: [(&str, usize); 5] =
    [("isel", 2), ("idle", 2), ("sched", 9), ("dce", 3), ("late", 5)];

fn analyze(arguments: &str, input: &str) -> Value {
    serde_json::from_str(&run(&format!("analyze --format json {arguments}"), input).1).unwrap()
}

fn column(list: &Value, pointer: &str) -> Value {
    list.as_array()
        .unwrap()
        .iter()
        .map(|it| it.pointer(pointer).cloned().unwrap_or_default())
        .collect()
}

#[test]
fn a_dump_has_an_entry_for_each_printing_with_its_own_lines() {
    let report = analyze("--timeline -", &log(&PASSES));
    let functions = &report["files"][0]["functions"];
    assert_eq!(column(functions, "/peak/vgpr"), json!([2, 2, 9, 3, 5]));
    assert_eq!(functions[1]["stage"], "After idle");
    assert_eq!(functions[1]["unchanged"], true);
    assert_eq!(functions[0]["timeline"]["line"], json!([5, 6, 7]));
    assert_eq!(functions[1]["timeline"]["line"], json!([15, 16, 17]));
}

#[test]
fn the_pass_with_the_largest_jump_is_named() {
    let (_, text, _) = run("analyze -", &log(&PASSES));
    assert!(text.contains("largest jump in pressure is at sched, from 2 to 9 vector registers."));
    assert!(text.contains("  dce\n") && !text.contains("idle"), "{text}");
}

#[test]
fn what_is_printed_before_a_pass_is_the_work_of_the_one_before() {
    let (_, text, _) = run("analyze -", &log(&PASSES).replace("After", "Before"));
    assert!(text.contains("largest jump in pressure is at idle,"), "{text}");
}

#[test]
fn passes_run_on_a_printing_and_refuse_a_part_of_a_function() {
    let (status, mir, _) = run("run --pass regalloc --mcpu gfx942 -", &log(&[("sched", 3)]));
    assert_eq!(status, 0);
    assert_eq!(analyze("-", &mir)["files"][0]["functions"][0]["used"]["vgpr"], 3);
    let (status, _, error) = run("run --pass regalloc --mcpu gfx942 -", "%1:vgpr_32 = COPY %0");
    assert!(status == 2 && error.contains("Passes need a whole function."), "{error}");
}

#[test]
fn a_part_of_a_function_has_no_figures() {
    let function = &analyze("--timeline -", "%1:vgpr_32 = COPY %0")["files"][0]["functions"][0];
    assert_eq!((&function["partial"], &function["instructions"]), (&json!(true), &json!(1)));
    assert!(["peak", "occupancy", "used", "timeline"].iter().all(|key| function[key].is_null()));
}

#[test]
fn a_folder_gives_its_code_and_tritons_lds() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("README", "Nothing to see."),
        ("k.amdgcn", POLYNOMIAL),
        ("k.json", r#"{"shared": 12288, "target": {"arch": "gfx942"}}"#),
        ("k.llir", "define void @k() {\n}"),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let path = folder.path().display();
    let lds = |arguments: &str| {
        column(&analyze(arguments, "")["files"], "/functions/0/lds/dynamic_bytes")
    };
    assert_eq!(lds(&format!("{path}")), json!([12288]));
    assert_eq!(lds(&format!("{path} --lds 64")), json!([64]));
}

#[tokio::test]
async fn a_compressed_upload_is_kept_as_sent_and_read_again_after_a_restart() {
    let site = Site::new().await;
    let packed = zstd::encode_all(log(&PASSES).as_bytes(), 1).unwrap();
    let id = site.post("name=passes.log.zst", &packed).await.id();
    let site = site.restart().await;
    assert_eq!(site.get(&format!("/api/v1/uploads/{id}/source")).await.body, packed);
    let text = site.get(&format!("/api/v1/uploads/{id}/source?document=0")).await;
    assert_eq!(text.text(), log(&PASSES));
    let history = site.get(&format!("/api/v1/uploads/{id}/functions/3/history")).await.json();
    assert_eq!(column(&history["steps"], "/changed"), json!([true, false, true, true, true]));
    assert_eq!(history["largest_jump"], 2);
}

#[tokio::test]
async fn an_upload_unpacks_to_no_more_than_the_services_limit() {
    let packed = zstd::encode_all(&[b' '; 2 << 20][..], 1).unwrap();
    Site::new().await.post("name=k.zst", &packed).await.check_problem(422, "unpack to 1 MiB");
}

#[test]
fn a_sample_of_each_form_opens_without_a_fault() {
    let names = "passes.log.zst gemm-assembly.s triton-cache.tar.gz review.txt review-change.diff";
    let files = &analyze(names, "")["files"];
    assert_eq!(column(files, "/functions/0/partial"), json!([false, false, false, true, false]));
    assert_eq!(files[2]["functions"][0]["lds"]["dynamic_bytes"], 12288);
    assert_eq!(column(&files[4]["functions"], "/peak/vgpr"), json!([9, 5]));
    let history = &files[0]["histories"][0];
    let given = history["before_allocation"].as_u64().unwrap() as usize;
    assert_eq!(history["steps"][given + 1]["pass"], "greedy (SGPRs)");
    assert!(!files.to_string().contains(r#""severity":"error""#));
}

#[tokio::test]
async fn only_a_dump_has_passes() {
    let site = Site::new().await;
    let id = site.upload(POLYNOMIAL).await;
    let reply = site.get(&format!("/api/v1/uploads/{id}/functions/0/history")).await;
    reply.check_problem(404, "not from a pass dump");
}

const IR: &str = "; RUN: llc -mcpu=gfx942 -filetype=obj %s\ndefine void @k() {\n  ret void\n}\n";

#[tokio::test]
async fn without_llc_the_command_is_given() {
    let command = "llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 -O3 -print-after-all FILE.ll";
    Site::new().await.post("name=k.ll", IR).await.check_problem(422, command);
}

/// A shell script stands in for llc. `cargo xtask llc-safety` has the real one.
#[cfg(target_os = "linux")]
mod with_llc {
    use std::os::unix::fs::PermissionsExt;
    use std::path::Path;

    use super::*;

    use crate::process::{Server, get, upload};

    fn write_script(folder: &Path, script: &str) -> String {
        let path = folder.join("llc");
        std::fs::write(&path, format!("#!/bin/sh\n{script}\n")).unwrap();
        std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o755)).unwrap();
        path.display().to_string()
    }

    fn compile(script: &str, options: &str) -> String {
        let folder = tempfile::tempdir().unwrap();
        let llc = write_script(folder.path(), script);
        run(&format!("analyze - --llc {llc} {options}"), IR).1
    }

    /// The report on an upload, as a new service on the same data gives it.
    fn reopen(data: &Path, id: &str, flags: &str) -> Value {
        let server = Server::start(&format!("serve --log off {flags}"), data);
        serde_json::from_str(&get(&format!("{}/api/v1/uploads/{id}", server.link))).unwrap()
    }

    #[test]
    fn it_runs_once_for_an_upload_and_a_test_keeps_its_page() {
        let folder = tempfile::tempdir().unwrap();
        let data = folder.path();
        let script = format!("printf '%s' '{}' >&2; echo k:; echo s_endpgm", log(&PASSES));
        let flags = format!("--llc {}", write_script(data, &script));
        let server = Server::start(&format!("serve --log off {flags}"), data);
        let id = upload(&server.link, IR).unwrap();
        assert!(get(&format!("{}/u/{id}/test", server.link)).contains("-filetype=obj"));
        drop(server);

        write_script(data, "exit 1");
        for flags in [&flags, ""] {
            let files = &reopen(data, &id, flags)["files"];
            assert_eq!(column(files, "/functions/0/instructions"), json!([null, 3, 1]));
            assert_eq!(files[0]["diagnostics"], json!([]));
        }
    }

    #[tokio::test]
    async fn an_upload_from_before_its_outputs_were_stored_is_compiled_once_more() {
        let site = Site::new().await;
        let test = IR.replace("-filetype=obj %s", "-mtriple=amdgcn < %s | FileCheck %s");
        let id = site.upload(&format!("{test}; CHECK: s_endpgm\n")).await;
        let data = site.folder.path();
        let flags = format!("--llc {}", write_script(data, "echo k:; echo s_endpgm"));
        let count_files = |flags| reopen(data, &id, flags)["files"].as_array().unwrap().len();
        assert_eq!(count_files(&flags), 1);
        let update = sqlx::query("UPDATE uploads SET awaits_llc = 1");
        update.execute(&site.database().await).await.unwrap();
        assert_eq!([count_files(&flags), count_files("")], [2, 2]);
    }

    #[test]
    fn it_gets_checked_options_and_an_empty_folder() {
        let report = compile("echo \"error: [$(ls -A)] [$HOME] $*\" >&2; exit 1", "");
        let options =
            "-mcpu=gfx942 -O3 -x=ir -filetype=asm -no-integrated-as -print-after-all -o - -";
        assert!(report.contains("error: [] [] -mtriple=") && report.contains(options), "{report}");
    }

    #[test]
    fn it_can_open_no_file_by_the_time_that_it_has_the_ir() {
        let script = "exec >&2; while read -r line; do :; done
            printf 'error: '; ulimit -n; exit 1";
        assert!(compile(script, "").contains("error: 0"));
    }

    #[test]
    fn it_is_stopped_when_its_time_is_up() {
        for hang in ["exec sleep 600", "sleep 600; exit 1", "exec sleep 600 >&- 2>&-"] {
            assert!(compile(hang, "--llc-seconds 1").contains("stopped after 1 seconds"), "{hang}");
        }
    }

    #[test]
    fn a_crash_is_named_and_the_passes_before_it_are_kept() {
        let script = format!("printf '%s' '{}' >&2; kill -SEGV $$", log(&PASSES));
        let report = compile(&script, "");
        assert!(report.contains("llc crashed (signal: 11"), "{report}");
        assert!(report.contains("largest jump in pressure is at sched"), "{report}");
    }

    #[test]
    fn a_missing_program_is_reported() {
        let (status, report, _) = run("analyze - --llc ./no-such-llc", IR);
        assert!(status == 2 && report.contains("--llc cannot be run"), "{report}");
    }
}
