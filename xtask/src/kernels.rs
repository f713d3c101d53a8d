//! Kernels in LLVM IR, and what llc makes of them. Several tasks need the same stages, so those
//! are kept under `target/`.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mirscope_amdgpu::Gpu;

use crate::{files, llc};

/// A file named `NAME.GPU.ll`.
pub struct Kernel {
    /// The file's name without `.ll`.
    pub name: String,
    pub gpu: Gpu,
    pub path: PathBuf,
}

#[derive(Clone, Copy, Debug, Hash)]
pub enum Stage {
    BeforeTwoAddress,
    /// What an allocator gets.
    BeforeGreedy,
    /// LLVM's allocation of [`Self::BeforeGreedy`].
    Allocated,
    /// [`Self::Allocated`], finished up to the pass that inserts wait states.
    BeforeHazards,
    /// [`Self::Allocated`], finished.
    Assembly,
}

/// The kernels in or under `folder`.
pub fn find(folder: &Path) -> Result<Vec<Kernel>> {
    let kernel = |path: PathBuf| {
        let name = path.file_stem()?.to_str()?.to_owned();
        // LLVM's tests have such names too, and they have RUN lines.
        let gpu = name.rsplit_once('.')?.1.parse().ok()?;
        (!files::read(&path).ok()?.contains("RUN:")).then_some(Kernel { name, gpu, path })
    };
    Ok(files::under(folder, "ll")?.into_iter().filter_map(kernel).collect())
}

impl Kernel {
    pub fn llc_options(&self) -> [String; 3] {
        llc::target_options(self.gpu.name())
    }

    /// The stage, in a form that llc reads.
    pub fn text(&self, stage: Stage) -> Result<String> {
        files::read(&self.file(stage)?)
    }

    /// A file that holds [`Self::text`].
    pub fn file(&self, stage: Stage) -> Result<PathBuf> {
        let ir = files::read(&self.path)?;
        let mut hasher = DefaultHasher::new();
        (&ir, stage, llc::version()).hash(&mut hasher);
        let extension = if matches!(stage, Stage::Assembly) { "s" } else { "mir" };
        let folder = files::workspace().join("target/kernels");
        let path =
            folder.join(format!("{}.{stage:?}.{:x}.{extension}", self.name, hasher.finish()));
        if path.exists() {
            return Ok(path);
        }

        const RESUME: &str = "-start-after=virtregrewriter,2";
        let (input, options): (_, &[&str]) = match stage {
            Stage::BeforeTwoAddress => (ir, &["-stop-before=twoaddressinstruction"]),
            Stage::BeforeGreedy => (ir, &["-stop-before=greedy"]),
            Stage::Allocated => (
                self.text(Stage::BeforeGreedy)?,
                &["-x=mir", "-start-before=greedy", "-stop-after=virtregrewriter,2"],
            ),
            Stage::BeforeHazards => (
                self.text(Stage::Allocated)?,
                &["-x=mir", RESUME, "-stop-before=post-RA-hazard-rec"],
            ),
            Stage::Assembly => (self.text(Stage::Allocated)?, &["-x=mir", RESUME]),
        };
        let output = llc::run(
            self.llc_options().iter().map(String::as_str).chain(options.iter().copied()),
            &input,
        )?;
        ensure!(output.succeeded, "llc fails on {} at {stage:?}: {}", self.name, output.stderr);
        // Our printer mends what llc writes but cannot read.
        let text = if extension == "mir" {
            mirscope_mir::read(output.stdout).print()
        } else {
            output.stdout
        };
        fs::create_dir_all(&folder)?;
        let unfinished = tempfile::NamedTempFile::new_in(&folder)?;
        fs::write(&unfinished, text)?;
        unfinished.persist(&path).with_context(|| format!("could not write {}", path.display()))?;
        Ok(path)
    }
}

/// The number in a comment of llc's assembly, such as `; NumVgprs: 24`.
pub fn assembly_figure(assembly: &str, name: &str) -> Option<u32> {
    assembly.lines().find_map(|line| {
        line.strip_prefix("; ")?.strip_prefix(name)?.strip_prefix(": ")?.parse().ok()
    })
}
