use std::fs;
use std::path::Path;
use std::process::Command;

use mirscope_report::builds::Outcome;

use crate::process::{mirscope, run};
use crate::site::Site;
use crate::{GEMM, POLYNOMIAL};

const TEST: &str = include_str!("../../../samples/fold-test.mir");
const ALLOCATED: &str = include_str!("../../../samples/gemm-allocated.mir");

/// The allocated sample, with a register so high that it costs waves.
fn regressed() -> String {
    ALLOCATED.replacen("    S_ENDPGM 0", "    $vgpr250 = IMPLICIT_DEF\n    S_ENDPGM 0", 1)
}

fn write(root: &Path, files: &[(&str, &str)]) {
    for (name, text) in files {
        fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        fs::write(root.join(name), text).unwrap();
    }
}

/// The exit status, and all that it printed.
fn diff_in(folder: &Path, arguments: &str) -> (i32, String) {
    let output = mirscope(&format!("diff {arguments}")).current_dir(folder).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

#[test]
fn only_a_broken_rule_fails() {
    let worse = regressed();
    let (status, output, _) = run("diff gemm-allocated.mir - --fail-on regression", &worse);
    assert!(
        status == 1 && output.starts_with("1 of 1 kernel got worse: gemm went from"),
        "{output}"
    );
    assert_eq!(run("diff gemm-allocated.mir -", &worse).0, 0);
    assert_eq!(run("diff - gemm-allocated.mir --fail-on regression", &worse).0, 0);
    let (status, output, _) = run("diff gemm.mir - --fail-on worse --format json", GEMM);
    assert_eq!(
        (status, &serde_json::from_str::<serde_json::Value>(&output).unwrap()["unchanged"]),
        (0, &1.into())
    );
}

#[test]
fn a_broken_build_exits_with_2() {
    for arguments in [
        "gemm.mir absent.mir",
        "absent gemm.mir",
        "gemm.mir -",
        "gemm.mir",
        "gemm.mir polynomial.mir",
    ] {
        assert_eq!(run(&format!("diff {arguments}"), "").0, 2, "{arguments}");
    }
    let folder = tempfile::tempdir().unwrap();
    let status = |second: &str| {
        let files =
            [("old/a.mir", POLYNOMIAL), ("old/b.log", POLYNOMIAL), ("new/a.mir", POLYNOMIAL)];
        write(
            folder.path(),
            &[&files[..], &[("new/b.log", second), ("new/README", "Hi")]].concat(),
        );
        diff_in(folder.path(), "old new").0
    };
    assert_eq!([POLYNOMIAL, "", "Segmentation fault"].map(status), [0, 2, 2]);
}

#[test]
fn tritons_cache_pairs_across_hashes_and_gives_the_lds() {
    let folder = tempfile::tempdir().unwrap();
    for (kernel, shared) in [("old/AAAA/gemm", 1024), ("new/BBBB/gemm", 65536)] {
        let metadata = format!(r#"{{"shared": {shared}, "target": {{"arch": "gfx942"}}}}"#);
        for (ending, text) in [("amdgcn", ALLOCATED), ("json", &metadata), ("ttir", "tt.func ")] {
            write(folder.path(), &[(&format!("{kernel}.{ending}"), text)]);
        }
    }
    let (status, output) = diff_in(folder.path(), "old new --fail-on regression --format markdown");
    assert!(status == 1 && output.contains("from 1024 to 65536 bytes of LDS"), "{output}");
}

#[test]
fn git_gives_the_tests_that_a_branch_changes() {
    let folder = tempfile::tempdir().unwrap();
    let git = |arguments: &str| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
        git.env("GIT_CONFIG_GLOBAL", "/dev/null").args(arguments.split(' '));
        assert!(git.current_dir(&folder).output().unwrap().status.success(), "{arguments}");
    };
    let commit = |files: &[(&str, &str)]| {
        write(folder.path(), files);
        git("add -A");
        git("commit -m change");
    };
    git("init -b main");
    let shorter = TEST.replace("# CHECK-NEXT:   dead", "# COM: dead");
    commit(&[("t/a test.mir", &shorter), ("k.mir", &regressed())]);
    git("branch topic");
    commit(&[("k.mir", ALLOCATED)]);
    git("switch topic");
    fs::remove_file(folder.path().join("t/a test.mir")).unwrap();
    commit(&[("t/renamed.mir", TEST), ("pass.cpp", "%0 = COPY [")]);

    let (status, output) = diff_in(folder.path(), "--git main...topic --fail-on regression");
    assert!(status == 0 && output.contains("Instructions 4 → 5"), "{output}");
    assert_eq!(diff_in(folder.path(), "--git main..topic --fail-on regression").0, 1);
    assert_eq!(diff_in(folder.path(), "--git main..topic t --fail-on regression").0, 0);
    for range in ["main..main", "main..absent", "main", "--output=x..y"] {
        assert_eq!(diff_in(folder.path(), &format!("--git={range}")).0, 2, "{range}");
    }
}

#[tokio::test]
async fn the_service_too_notices_a_file_that_lost_its_kernels() {
    let site = Site::new().await;
    let build = async |second| {
        let files = [("out/a.mir", POLYNOMIAL), ("out/b.log", second), ("out/README", "Hi")];
        site.post_form(&files).await.id().parse().unwrap()
    };
    let good = build(POLYNOMIAL).await;
    for (second, outcome) in [(POLYNOMIAL, Outcome::Passed), ("Killed", Outcome::Unusable)] {
        let diff = site.service.diff([good, build(second).await], Default::default()).await;
        assert_eq!(diff.unwrap().outcome, outcome);
    }
}
