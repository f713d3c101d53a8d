//! The table of routes. The router, the checks of access and the OpenAPI document all come from it.

use mirscope_report::Report;
use mirscope_report::allocation::{AllocationReport, Placement, StepReport};
use mirscope_report::builds::BuildDiff;
use mirscope_report::explorer::{Chains, Explorer, Waits};
use mirscope_report::layout::{LayoutCatalogue, LayoutReport};
use mirscope_report::test_run::{Overview, Run};

use super::lit::{JSON, PAGE};
use super::reply::Created;
use super::route::{Content, Route, delete, get, post};
use super::*;
use crate::layout::LayoutOptions;
use crate::project::Place;
use crate::recipe::Recipe;
use crate::service::Progress;
use crate::target::Target;

pub fn all() -> Vec<Route> {
    let api = api().into_iter().flat_map(|(_, routes)| routes);
    pages().into_iter().chain(api).collect()
}

/// Under the headings of the reference.
pub(super) fn api() -> Vec<(&'static str, Vec<Route>)> {
    vec![
        ("Uploads", uploads()),
        ("Functions", functions()),
        ("Passes", passes()),
        ("Comparisons", comparisons()),
        ("Allocations", allocations()),
        ("Projects", projects()),
        ("Verdicts", verdicts()),
        ("Pictures and notes", sharing()),
        ("Lit tests", tests()),
        ("Matrix layouts", layouts()),
        ("The service", service()),
    ]
}

fn pages() -> Vec<Route> {
    vec![
        get("/", home::page),
        get("/healthz", "ok\n"),
        get("/metrics", metrics::get).with_token(),
        get("/static/{*path}", assets::get::<assets::Static>),
        get("/samples/{*path}", assets::get::<assets::Samples>),
        get("/sign-in", session::page),
        get("/reference", reference::page),
        get("/layouts", layouts::page),
        get("/u/{id}", upload_page::page),
        get("/u/{id}/test", lit::overview::<PAGE>),
        get("/u/{id}/test/runs/{line}", lit::run::<PAGE>),
        post("/u/{id}/test/runs/{line}", lit::run::<PAGE>).takes_content(ANY_TEXT),
        get("/u/{id}/test/changes", lit::changes::<PAGE>),
        get("/c/{id}", comparisons::page),
        get("/v/{id}", verdicts::page),
        get("/projects", project_pages::list).with_token(),
        get("/projects/{project}", project_pages::page).with_token(),
        get("/projects/{project}/point", project_pages::open_point).with_token(),
    ]
}

const ANY_TEXT: Content = Content::Bytes("text/plain");

fn uploads() -> Vec<Route> {
    vec![
        post("/api/v1/uploads", uploads::create)
            .about("Store files. An upload that is partly readable is stored too.")
            .query::<uploads::CreateQuery>()
            .query::<Target>()
            .takes_content(Content::Files)
            .creates::<uploads::Uploaded>(),
        get("/api/v1/uploads/{id}", uploads::report)
            .about("What `mirscope analyze --format json` prints.")
            .query::<uploads::ReportQuery>()
            .query::<Target>()
            .gives::<Report>(),
        delete("/api/v1/uploads/{id}", uploads::delete)
            .about("Delete an upload, and end its links and all that were derived from it.")
            .without_token()
            .header("Delete-Secret", "From the upload's reply. A token of its project does too.")
            .replies_with(204, Content::Nothing),
        get("/api/v1/uploads/{id}/source", uploads::source)
            .about("One file's bytes, exactly as uploaded.")
            .query::<uploads::SourceQuery>()
            .gives_bytes("text/plain"),
    ]
}

fn functions() -> Vec<Route> {
    vec![
        get("/api/v1/uploads/{id}/functions/{index}", explorer::data)
            .about("All that the explorer shows.")
            .query::<Target>()
            .gives::<Explorer>(),
        get("/api/v1/uploads/{id}/functions/{index}/accumulators", explorer::accumulators)
            .about("Its accumulator chains, and the operands of its matrix instructions.")
            .query::<Target>()
            .gives::<Chains>(),
        get("/api/v1/uploads/{id}/functions/{index}/waits", explorer::waits)
            .about("Its hazards, each with its rule and the wait states needed and present.")
            .query::<Target>()
            .gives::<Waits>(),
        get("/api/v1/uploads/{id}/functions/{index}/history", history::data)
            .about("For a printing of a pass dump, the function's figures after each pass.")
            .query::<Target>()
            .gives::<history::HistoryReply>(),
    ]
}

fn passes() -> Vec<Route> {
    vec![
        get("/api/v1/passes", passes::list)
            .about("Each pass, with its settings and the llc options that write its input.")
            .gives::<Vec<passes::Description>>(),
        get("/api/v1/uploads/{id}/functions/{index}/passes", passes::list_for_function)
            .about("The passes, and which of them work at this function's stage.")
            .gives::<Vec<passes::Description>>(),
        post("/api/v1/uploads/{id}/functions/{index}/runs", passes::run)
            .about("Run passes, and compare before and after. The same run gets the same id.")
            .query::<Target>()
            .takes::<Recipe>()
            .creates::<Created>(),
        post("/api/v1/comparisons/{id}/runs", passes::run_again)
            .about("Run other passes on the input of a pass run's comparison.")
            .takes::<Recipe>()
            .creates::<Created>(),
    ]
}

fn comparisons() -> Vec<Route> {
    vec![
        post("/api/v1/comparisons", comparisons::create)
            .about("Compare two functions.")
            .query::<Target>()
            .takes::<comparisons::NewComparison>()
            .creates::<Created>(),
        get("/api/v1/comparisons/{id}", comparisons::data)
            .about("The figures before and after, and the alignment of the code.")
            .query::<comparisons::DataQuery>()
            .gives::<comparisons::ComparisonReply>(),
        get("/api/v1/comparisons/{id}/{side}", comparisons::version)
            .about("The explorer's data for one version.")
            .gives::<Explorer>(),
        get("/api/v1/comparisons/{id}/{side}/source", comparisons::source)
            .about("One version as MIR.")
            .gives_bytes("text/plain"),
    ]
}

fn allocations() -> Vec<Route> {
    vec![
        get("/api/v1/comparisons/{id}/allocation", allocation::report)
            .about("For a run of regalloc, its traffic beside the spill floor and beside LLVM's.")
            .query::<allocation::ReportQuery>()
            .gives::<AllocationReport>(),
        get("/api/v1/comparisons/{id}/allocation/registers", allocation::registers)
            .about("Where each virtual register went, and the reason for each spill.")
            .gives::<Placement>(),
        get("/api/v1/comparisons/{id}/allocation/steps/{waves}", allocation::step)
            .about("The traffic of the same run with room for this many waves. Nothing is stored.")
            .gives::<StepReport>(),
    ]
}

fn projects() -> Vec<Route> {
    vec![
        post("/api/v1/projects/{project}/runs", runs::create)
            .about("Record a commit's build, and judge it against its base. A retry gets 200.")
            .query::<Place>()
            .query::<verdicts::Rules>()
            .query::<uploads::CreateQuery>()
            .query::<Target>()
            .takes_content(Content::Files)
            .creates::<runs::Recorded>()
            .gives::<runs::Recorded>(),
        get("/api/v1/projects", projects::list)
            .about("The projects that the caller may see, by name.")
            .with_token()
            .query::<projects::ProjectsQuery>()
            .gives::<projects::Projects>(),
        get("/api/v1/projects/{project}/runs", projects::runs)
            .about("A project's runs.")
            .with_token()
            .query::<projects::RunsQuery>()
            .gives::<projects::Runs>(),
        get("/api/v1/projects/{project}/kernels", projects::kernels)
            .about("Each kernel's figures over the runs of a branch.")
            .with_token()
            .query::<projects::RunsQuery>()
            .query::<projects::KernelsQuery>()
            .gives::<projects::Kernels>(),
    ]
}

fn verdicts() -> Vec<Route> {
    vec![
        post("/api/v1/verdicts", verdicts::create)
            .about("Compare all kernels of two uploads.")
            .takes::<verdicts::NewVerdict>()
            .creates::<Created>(),
        get("/api/v1/verdicts/{id}", verdicts::data)
            .about("What `mirscope diff --format json` prints, with links and Markdown.")
            .query::<verdicts::Rules>()
            .gives::<verdicts::VerdictReply>(),
    ]
}

fn sharing() -> Vec<Route> {
    let export = |route: Route| {
        let route = route.query::<exports::View>().query::<notes::NotesQuery>();
        route.gives_bytes(exports::SVG).gives_bytes(exports::PNG).gives_bytes("text/markdown")
    };
    vec![
        export(get(
            "/api/v1/uploads/{id}/functions/{index}/exports/{export}",
            exports::of_function,
        ))
        .about("A picture of a function, or Markdown with its link, summary and picture.")
        .query::<Target>(),
        export(get("/api/v1/comparisons/{id}/exports/{export}", exports::of_comparison))
            .about("The same for a comparison.")
            .query::<comparisons::DataQuery>(),
        post("/api/v1/uploads/{id}/functions/{index}/notes", notes::create_on_function)
            .about("Make a new link to a function, which carries these notes.")
            .query::<Target>()
            .takes::<notes::Notes>()
            .creates::<Created>(),
        post("/api/v1/comparisons/{id}/notes", notes::create_on_comparison)
            .about("The same for a comparison.")
            .takes::<notes::Notes>()
            .creates::<Created>(),
        get("/api/v1/notes/{id}", notes::get).about("The notes of a link.").gives::<notes::Notes>(),
    ]
}

fn tests() -> Vec<Route> {
    vec![
        get("/api/v1/uploads/{id}/test", lit::overview::<JSON>)
            .about("A test's RUN lines with their results, and what each configuration expects.")
            .query::<lit::TestQuery>()
            .gives::<Overview>(),
        get("/api/v1/uploads/{id}/test/runs/{line}", lit::run::<JSON>)
            .about("One RUN line, with what each check matched or why it failed.")
            .query::<lit::TestQuery>()
            .gives::<Run>(),
        post("/api/v1/uploads/{id}/test/runs/{line}", lit::run::<JSON>)
            .about("Hold the body to that RUN line's checks.")
            .query::<lit::TestQuery>()
            .takes_content(ANY_TEXT)
            .gives::<Run>(),
        get("/api/v1/uploads/{id}/test/changes", lit::changes::<JSON>)
            .about("How the expected output differs from that of an older version.")
            .query::<lit::TestQuery>()
            .query::<lit::Since>()
            .gives::<BuildDiff>(),
    ]
}

fn layouts() -> Vec<Route> {
    vec![
        get("/api/v1/layouts", layouts::list)
            .about("The matrix instructions of each GPU.")
            .gives::<Vec<LayoutCatalogue>>(),
        get("/api/v1/layouts/{opcode}", layouts::get)
            .about("Which register, lane and bits hold each element.")
            .query::<LayoutOptions>()
            .query::<layouts::Format>()
            .gives::<LayoutReport>()
            .gives_bytes("text/plain")
            .gives_bytes("text/csv")
            .gives_bytes(exports::SVG)
            .gives_bytes(exports::PNG),
    ]
}

fn service() -> Vec<Route> {
    vec![
        get("/api/v1/work/{id}", work::progress)
            .about("How far the request is that has this id as its Progress-Key header, or null.")
            .gives::<Option<Progress>>(),
        post("/api/v1/session", session::create)
            .about("Sign a browser in: its token goes into a cookie.")
            .without_token()
            .takes::<session::SignIn>()
            .replies_with(204, Content::Nothing),
        delete("/api/v1/session", session::delete)
            .about("Sign a browser out.")
            .without_token()
            .replies_with(204, Content::Nothing),
        get("/api/v1/openapi.json", openapi::get)
            .about("This document.")
            .gives::<serde_json::Value>(),
    ]
}
