use std::io::{Cursor, Write};

use mirscope_input::bundle::{self, Limits, Member};

const MIR: &[u8] = b"name: k\nbody: |\n  S_ENDPGM 0\n";

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn tar(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (path, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, path, *bytes).unwrap();
    }
    archive.into_inner().unwrap()
}

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        archive.start_file(*path, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn unpack(bytes: Vec<u8>, limits: Limits) -> Vec<Member> {
    bundle::unpack(vec![Member::new("x".into(), Ok(bytes))], limits)
}

fn refusal(bytes: Vec<u8>, limits: Limits) -> String {
    let [only] = &unpack(bytes, limits)[..] else { panic!("a refusal stands alone") };
    only.bytes.clone().unwrap_err()
}

#[test]
fn each_packing_is_told_from_its_content() {
    let two = [("a.mir", MIR), ("d/b.mir", MIR)];
    for (bytes, names) in [
        (MIR.to_vec(), &["x"][..]),
        (gzip(MIR), &["x"]),
        ([gzip(&MIR[..9]), gzip(&MIR[9..])].concat(), &["x"]),
        (zstd::encode_all(MIR, 1).unwrap(), &["x"]),
        (tar(&two), &["x/a.mir", "x/d/b.mir"]),
        (zip(&two), &["x/a.mir", "x/d/b.mir"]),
        (zip(&[("t.tgz", &gzip(&tar(&two)))]), &["x/t.tgz/a.mir", "x/t.tgz/d/b.mir"]),
    ] {
        let members = unpack(bytes, Limits::default());
        assert_eq!(members.iter().map(|it| it.name.as_str()).collect::<Vec<_>>(), names);
        assert!(members.iter().all(|it| it.bytes.as_deref() == Ok(MIR)));
    }
}

#[test]
fn the_limits_hold_for_all_entries_together() {
    let limits = Limits { bytes: 1 << 20, entries: 3, depth: 2, ..Limits::default() };
    let half = vec![b' '; 600_000];
    assert!(refusal(zip(&[("a", &half), ("b", &half)]), limits).contains("1 MiB in all"));
    assert!(refusal(gzip(&half.repeat(2)), limits).contains("1 MiB in all"));
    assert!(refusal(tar(&[("a", MIR); 4]), limits).contains("up to 3 entries"));
    assert!(refusal(gzip(&gzip(&gzip(MIR))), limits).contains("more than 2 layers"));
    assert!(refusal(gzip(&gzip(&tar(&[("a", MIR)]))), limits).contains("more than 2 layers"));
    assert!(unpack(gzip(&tar(&[("a", &half)])), limits)[0].bytes.is_ok());
}

#[test]
fn a_damaged_or_empty_archive_is_refused_whole() {
    let whole = gzip(&tar(&[("a.mir", MIR), ("b.mir", MIR)]));
    for bytes in [whole[..whole.len() - 12].to_vec(), zip(&[]), b"PK\x03\x04".to_vec()] {
        assert!(refusal(bytes, Limits::default()).starts_with("The file cannot be unpacked: "));
    }
}

#[test]
fn a_folder_of_tritons_cache_is_one_kernel_with_its_lds() {
    let json = br#"{"shared": 12288, "target": {"backend": "hip", "arch": "gfx942"}}"#;
    let files = [
        ("h/__grp__k.json", &b"{}"[..]),
        ("h/k.llir", b""),
        ("h/k.json", json),
        ("h/k.amdgcn", b""),
        ("h/k.ttir", b""),
        ("other/k.amdgcn", b""),
    ];
    let members = unpack(tar(&files), Limits::default());
    let kernels: Vec<_> =
        members.iter().map(|it| (it.name.as_str(), it.launch.lds_bytes)).collect();
    assert_eq!(kernels, [("x/h/k.amdgcn", Some(12288)), ("x/other/k.amdgcn", None)]);
}
