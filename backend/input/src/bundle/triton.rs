//! Triton keeps a kernel as `NAME.json` beside the output of each of its stages. Only the JSON
//! has the size of the kernel's LDS.

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::{Launch, Member};

/// The stages, with the best to show first.
const STAGES: [&str; 8] = ["amdgcn", "llir", "ptx", "ttgir", "ttir", "source", "hsaco", "cubin"];

#[derive(Deserialize)]
struct Metadata {
    shared: u32,
    target: Target,
}

#[derive(Deserialize)]
struct Target {
    /// A name for AMD's GPUs, and a number for NVIDIA's.
    arch: serde_json::Value,
}

/// Leaves one member of each kernel, which then knows its launch.
pub(super) fn gather(mut members: Vec<Member>) -> Vec<Member> {
    let by_name: FxHashMap<_, _> =
        members.iter().zip(0..).map(|(member, index)| (member.name.clone(), index)).collect();
    let mut is_kept = vec![true; members.len()];
    for index in 0..members.len() {
        let Some((stem, launch)) = read_metadata(&members[index]) else { continue };
        let find = |name: String| by_name.get(&name).copied();
        let mut stages = STAGES.iter().filter_map(|stage| find(format!("{stem}.{stage}")));
        let Some(best): Option<usize> = stages.next() else { continue };
        let (folder, kernel) = stem.split_at(stem.rfind(['/', '\\']).map_or(0, |slash| slash + 1));
        let group = find(format!("{folder}__grp__{kernel}.json"));
        stages.chain(group).chain([index]).for_each(|other| is_kept[other] = false);
        members[best].launch = launch;
    }
    members.into_iter().zip(is_kept).filter_map(|(member, kept)| kept.then_some(member)).collect()
}

fn read_metadata(member: &Member) -> Option<(&str, Launch)> {
    let stem = member.name.strip_suffix(".json")?;
    let bytes = member.bytes.as_deref().ok()?;
    let metadata: Metadata = serde_json::from_str(&encoding_rs::UTF_8.decode(bytes).0).ok()?;
    let gpu = metadata.target.arch.as_str().and_then(|name| name.parse().ok());
    Some((stem, Launch { gpu, lds_bytes: Some(metadata.shared) }))
}
