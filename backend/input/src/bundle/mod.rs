//! Several files at once: archives, compressed files, and the folders of Triton's cache.

mod archive;
mod triton;

pub use self::archive::{Limits, is_packed};
use crate::Input;

/// A file that a user gave, or that was in a folder or an archive that they gave.
pub struct Member {
    /// Within an archive, that archive's name, a slash and the path.
    pub name: String,
    /// Or why there are none.
    pub bytes: Result<Vec<u8>, String>,
    /// The name of the outermost folder or archive. It may well hold files that are not for us.
    pub container: Option<String>,
    /// What a file beside it says about the kernel's launch.
    pub launch: Launch,
}

/// What the code itself does not say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Launch {
    pub gpu: Option<mirscope_amdgpu::Gpu>,
    pub lds_bytes: Option<u32>,
}

impl Member {
    pub fn new(name: String, bytes: Result<Vec<u8>, String>) -> Self {
        Self { name, bytes, container: None, launch: Launch::default() }
    }

    /// Its name, and what it holds.
    pub fn read(self) -> (String, Input) {
        let input = self.bytes.map_or_else(Input::refused, crate::read_bytes);
        (self.name, Input { launch: self.launch, ..input })
    }
}

/// Unpacks what is packed, and makes one member of each of Triton's kernels. The order is kept.
pub fn unpack(files: Vec<Member>, limits: Limits) -> Vec<Member> {
    let members = triton::gather(archive::unpack(files, limits));
    let texts: Vec<_> = members.iter().filter_map(|member| member.bytes.as_deref().ok()).collect();
    match (limits.holds_all && texts.len() > 1).then(|| crate::size::check(&texts)) {
        Some(Err(refusal)) => vec![Member::new(format!("{} files", members.len()), Err(refusal))],
        _ => members,
    }
}
