//! Times each feature through the command line, REST and the browser, at three sizes.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::Server;
use crate::growth::MOST_GROWTH;
use crate::growth::texts::{self, Form, Shape};
use crate::{files, timing};

/// In instructions. The first is so small that its cost is taken for start-up.
const SIZES: [usize; 3] = [100, 10_000, 100_000];
const SHAPES: [Shape; 3] = [Shape::OneBlock, Shape::TinyBlocks, Shape::ManyFunctions];

struct Feature {
    name: &'static str,
    form: Form,
    /// OLD and NEW stand for the text, and for an edited copy.
    command: Option<&'static str>,
    requests: Requests,
}

/// What follows the upload.
#[derive(Clone, Copy)]
enum Requests {
    /// A route below the upload's, and a page below its own.
    View(&'static str, Option<&'static str>),
    Run(&'static str),
    Comparison,
    Verdict,
}

const fn opening(name: &'static str, form: Form) -> Feature {
    let requests = Requests::View("/functions/0", Some(""));
    Feature { name, form, command: Some("analyze OLD --format json"), requests }
}

const fn on_mir(name: &'static str, command: Option<&'static str>, requests: Requests) -> Feature {
    Feature { name, form: Form::Mir, command, requests }
}

const FEATURES: &[Feature] = &[
    opening("MIR", Form::Mir),
    opening("assembly", Form::Assembly),
    opening("excerpt", Form::Excerpt),
    Feature {
        requests: Requests::View("/functions/0/history", Some("")),
        ..opening("dump", Form::Dump)
    },
    Feature {
        name: "test",
        form: Form::Test,
        command: Some("test OLD"),
        requests: Requests::View("/test", Some("/test")),
    },
    Feature {
        name: "waits",
        form: Form::Assembly,
        command: None,
        requests: Requests::View("/functions/0/waits", Some("?fn=0#view=waits")),
    },
    on_mir(
        "picture",
        Some("analyze OLD --format svg"),
        Requests::View("/functions/0/exports/timeline.png", None),
    ),
    on_mir("mac-fold", Some("run --pass mac-fold OLD"), Requests::Run("mac-fold")),
    on_mir("regalloc", Some("run --pass regalloc OLD"), Requests::Run("regalloc")),
    on_mir("comparison", None, Requests::Comparison),
    on_mir("verdict", Some("diff OLD NEW"), Requests::Verdict),
];

pub fn run(only: &[String], runs: usize) -> Result<()> {
    let (mirscope, mut browser) = (timing::mirscope()?, Browser::start()?);
    println!(
        "Each cell: {SIZES:?} instructions, and the growth of the last step less the first.\n"
    );
    println!("| Feature | Shape | Command, ms | Command, MiB | REST, ms | REST, MiB | Page, ms |");
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    let mut misses = 0;
    for feature in
        FEATURES.iter().filter(|it| only.is_empty() || only.iter().any(|name| name == it.name))
    {
        for shape in SHAPES {
            let mut least = [[None::<f64>; 3]; 5];
            for (place, size) in SIZES.into_iter().enumerate() {
                let versions =
                    [false, true].map(|edit| texts::write(feature.form, shape, size, edit));
                for _ in 0..runs {
                    let costs = feature.measure(&mirscope, &versions, &mut browser);
                    let costs =
                        costs.with_context(|| format!("{}, {shape:?}, {size}", feature.name))?;
                    for (least, cost) in least.iter_mut().zip(costs) {
                        least[place] = cost.map(|cost| cost.min(least[place].unwrap_or(cost)));
                    }
                }
            }
            let cells = least.map(|sizes| {
                let [Some(small), Some(usual), Some(large)] = sizes else {
                    return "–".to_owned();
                };
                // Below a millisecond or a MiB, and below a tenth of start-up, there is only noise.
                let growth = (large - small).max(0.0) / (usual - small).max(small / 10.0).max(1.0);
                misses += usize::from(growth > MOST_GROWTH);
                format!("{small:.0}, {usual:.0}, {large:.0} ({growth:.1}×)")
            });
            println!("| {} | {shape:?} | {} |", feature.name, cells.join(" | "));
        }
    }
    ensure!(misses == 0, "{misses} figures grow more than {MOST_GROWTH} times");
    Ok(())
}

impl Feature {
    /// The table's five figures.
    fn measure(
        &self,
        mirscope: &Path,
        versions: &[String; 2],
        browser: &mut Browser,
    ) -> Result<[Option<f64>; 5]> {
        let folder = tempfile::tempdir()?;
        let mut costs = [None; 5];
        if let Some(words) = self.command {
            let paths = ["old", "new"].map(|name| folder.path().join(name));
            paths.iter().zip(versions).try_for_each(|(path, text)| std::fs::write(path, text))?;
            let mut command = Command::new(mirscope);
            for word in words.split(' ') {
                let version = ["OLD", "NEW"].iter().position(|it| *it == word);
                command.arg(version.map_or(Path::new(word), |version| &paths[version]));
            }
            command.args(["--mcpu", "gfx942"].into_iter().filter(|_| self.form != Form::Test));
            costs[0] = Some(timing::shortest_times([&mut command], 1)?[0].as_secs_f64() * 1e3);
            costs[1] = Some(timing::peak_memory(&command)?);
        }
        let server = Server::start(Command::new(mirscope), &folder.path().join("data"))?;
        let start = Instant::now();
        let page = self.requests.make(&server, versions)?;
        costs[2] = Some(start.elapsed().as_secs_f64() * 1e3);
        costs[3] = Some(timing::peak_memory_of(server.process.id())?);
        costs[4] = page.map(|path| browser.open(&(server.origin.clone() + &path))).transpose()?;
        Ok(costs)
    }
}

impl Requests {
    /// Gives the page that shows the result.
    fn make(self, server: &Server, [old, new]: &[String; 2]) -> Result<Option<String>> {
        let upload = |text| server.upload("mcpu=gfx942", text);
        let old = upload(old)?;
        let (route, body, results, pages) = match self {
            Self::View(route, page) => {
                server.get(&format!("/api/v1/uploads/{old}{route}"))?.bytes()?;
                return Ok(page.map(|page| format!("/u/{old}{page}")));
            }
            Self::Run(pass) => {
                let recipe = serde_json::json!({"passes": [pass]});
                (format!("uploads/{old}/functions/0/runs"), recipe, "comparisons", "c")
            }
            Self::Comparison => {
                let before = serde_json::json!({"upload": old, "function": 0});
                let sides =
                    serde_json::json!({"before": before, "after": {"upload": upload(new)?}});
                ("comparisons".into(), sides, "comparisons", "c")
            }
            Self::Verdict => {
                let sides = serde_json::json!({"before": old, "after": upload(new)?});
                ("verdicts".into(), sides, "verdicts", "v")
            }
        };
        let id = server.post(&format!("/api/v1/{route}"), body.to_string())?.text_of("id")?;
        server.get(&format!("/api/v1/{results}/{id}"))?.bytes()?;
        Ok(Some(format!("/{pages}/{id}")))
    }
}

/// It ends when its standard input closes.
struct Browser {
    process: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Browser {
    fn start() -> Result<Self> {
        let mut node = Command::new("node");
        node.arg(files::workspace().join("frontend/bench/open.js"));
        let mut process = node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(process.stdout.take().context("it has no output")?).lines();
        Ok(Self { process, answers })
    }

    fn open(&mut self, link: &str) -> Result<f64> {
        let questions = self.process.stdin.as_mut().context("it has no input")?;
        writeln!(questions, "{link}\tmain:not([hidden])")?;
        Ok(self.answers.next().context("Chromium did not open the page")??.parse()?)
    }
}
