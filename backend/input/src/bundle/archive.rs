//! Unpacks gzip, zstd, tar and zip in memory. A path in an archive is only ever a name.

use std::io::{self, Cursor, Read};

use mirscope_mir::Source;

use super::Member;

/// They hold for all the files of one command or upload together.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// What unpacking may produce.
    pub bytes: u64,
    pub entries: usize,
    /// Layers of packing, of which a `.tar.gz` has two.
    pub depth: usize,
    /// The files stay in memory together, so the limits on one text hold for their sum.
    pub holds_all: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            bytes: Source::MAX_INPUT_BYTES as u64 + 1,
            entries: 10_000,
            depth: 4,
            holds_all: false,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Packing {
    Gzip,
    Zstd,
    Tar,
    Zip,
}

pub(super) fn unpack(files: Vec<Member>, limits: Limits) -> Vec<Member> {
    let mut unpacker = Unpacker { limits, bytes: 0, entries: 0, members: Vec::new() };
    for file in files {
        let (name, count) = (file.name.clone(), unpacker.members.len());
        let outcome = unpacker.add(file, 0).and_then(|()| match unpacker.members.len() > count {
            true => Ok(()),
            false => Err(io::Error::other("it has no file in it")),
        });
        if let Err(error) = outcome {
            // Half of an archive would pass for the whole.
            unpacker.members.truncate(count);
            let cause = format!("The file cannot be unpacked: {error}.");
            unpacker.members.push(Member::new(name, Err(cause)));
        }
    }
    unpacker.members
}

struct Unpacker {
    limits: Limits,
    bytes: u64,
    entries: usize,
    members: Vec<Member>,
}

impl Unpacker {
    fn add(&mut self, file: Member, depth: usize) -> io::Result<()> {
        let packed = file.bytes.as_deref().ok().and_then(|bytes| Some((packing(bytes)?, bytes)));
        let Some((packing, bytes)) = packed else {
            self.members.push(file);
            return Ok(());
        };
        if depth == self.limits.depth {
            let message = format!("it has more than {depth} layers of packing");
            return Err(io::Error::other(message));
        }
        match packing {
            Packing::Gzip => {
                self.add_stream(&file, flate2::bufread::MultiGzDecoder::new(bytes), depth)
            }
            Packing::Zstd => self.add_stream(&file, zstd::Decoder::with_buffer(bytes)?, depth),
            Packing::Tar => self.add_tar(&file, bytes, depth),
            Packing::Zip => {
                let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
                (0..archive.len()).try_for_each(|index| {
                    let entry = archive.by_index(index)?;
                    let path = entry.is_file().then(|| entry.name_raw().to_vec());
                    self.add_entry(&file, path.as_deref(), entry, depth)
                })
            }
        }
    }

    fn add_stream(&mut self, file: &Member, stream: impl Read, depth: usize) -> io::Result<()> {
        let bytes = self.read(stream)?;
        let (size, before) = (bytes.len() as u64, self.bytes);
        // A tar's files are counted as they are taken out, and must not count twice.
        if packing(&bytes) == Some(Packing::Tar) {
            self.bytes -= size;
        }
        let member = Member::new(file.name.clone(), Ok(bytes));
        let outcome = self.add(Member { container: file.container.clone(), ..member }, depth + 1);
        self.bytes = self.bytes.max(before);
        outcome
    }

    fn add_tar(&mut self, file: &Member, bytes: &[u8], depth: usize) -> io::Result<()> {
        tar::Archive::new(bytes).entries()?.try_for_each(|entry| {
            let entry = entry?;
            let is_file = entry.header().entry_type().is_file();
            let path = is_file.then(|| entry.path_bytes().into_owned());
            self.add_entry(file, path.as_deref(), entry, depth)
        })
    }

    /// Folders and links have no `path`.
    fn add_entry(
        &mut self,
        archive: &Member,
        path: Option<&[u8]>,
        entry: impl Read,
        depth: usize,
    ) -> io::Result<()> {
        const LONGEST_PATH: usize = 1024;
        self.entries += 1;
        if self.entries > self.limits.entries {
            let message = format!("archives may have up to {} entries", self.limits.entries);
            return Err(io::Error::other(message));
        }
        let Some(path) = path else { return Ok(()) };
        let path = String::from_utf8_lossy(&path[..path.len().min(LONGEST_PATH)]);
        let path = path.trim_start_matches("./").replace(char::is_control, "\u{fffd}");
        let member = Member::new(format!("{}/{path}", archive.name), Ok(self.read(entry)?));
        let container = archive.container.clone().or_else(|| Some(archive.name.clone()));
        self.add(Member { container, ..member }, depth + 1)
    }

    fn read(&mut self, stream: impl Read) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let room = self.limits.bytes.saturating_sub(self.bytes);
        let outcome = stream.take(room + 1).read_to_end(&mut bytes);
        self.bytes += bytes.len() as u64;
        if self.bytes > self.limits.bytes {
            let mib = self.limits.bytes >> 20;
            return Err(io::Error::other(format!("files may unpack to {mib} MiB in all")));
        }
        outcome.map(|_| bytes)
    }
}

pub fn is_packed(bytes: &[u8]) -> bool {
    packing(bytes).is_some()
}

fn packing(bytes: &[u8]) -> Option<Packing> {
    match bytes {
        [0x1f, 0x8b, ..] => Some(Packing::Gzip),
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Packing::Zstd),
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(Packing::Zip),
        _ => matches!(bytes.get(257..265)?, b"ustar\x0000" | b"ustar  \0").then_some(Packing::Tar),
    }
}
