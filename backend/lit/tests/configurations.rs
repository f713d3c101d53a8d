use mirscope_lit::{configurations, run_lines};

#[test]
fn a_run_line_gives_its_gpu_passes_and_prefixes() {
    let runs = run_lines(
        "# RUN: llc -mcpu=gfx90a -passes='require<live-vars>,a' -o - %s \\\n# RUN: | FileCheck %s --check-prefixes=A,B -check-prefix C -implicit-check-not=\"x | y\"",
    );
    let [configuration] = &configurations(&runs)[..] else { panic!() };
    let options = configuration.options().unwrap();
    assert_eq!(configuration.producer.passes().collect::<Vec<_>>(), ["require<live-vars>", "a"]);
    assert_eq!((options.check_prefixes(), &*options.forbidden[0]), (vec!["A", "B", "C"], "x | y"));
    assert!(configuration.checks_code() && configuration.writes_mir());
}

#[test]
fn only_what_llc_writes_is_code() {
    let runs = run_lines(
        "; RUN: llc -mcpu=gfx900 < %s 2>%t.err -o %t
         ; RUN: FileCheck %s < %t
         ; RUN: FileCheck -check-prefix=ERR %s < %t.err
         ; RUN: not --crash llc < %s 2>&1 | FileCheck %s
         ; RUN: llc -filetype=obj < %s | llvm-readobj - | FileCheck %s
         ; RUN: sed 's/A/B/' %s | llc -mcpu=gfx942 | FileCheck %s
         ; RUN: opt -S %s | FileCheck %s",
    );
    let found = configurations(&runs);
    let code = found.iter().filter(|one| one.checks_code());
    let code: Vec<_> = code.map(|one| (one.run.line, one.producer.cpu())).collect();
    assert_eq!(code, [(2, Some("gfx900")), (6, Some("gfx942"))]);
}

#[test]
fn a_command_that_ends_past_the_limit_is_not_read_in_part() {
    let text = format!("# RUN: llc\n# RUN: llc | FileCheck \\\n# RUN: {}", "a ".repeat(1 << 19));
    let runs = run_lines(&text);
    assert_eq!((runs.len(), runs[1].line, configurations(&runs).len()), (2, 2, 0));
}
