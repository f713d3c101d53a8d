//! Chooses between VGPRs and AGPRs where both would do, so that fewer values change files.
//!
//! A chain of matrix instructions is one of the sets that move as a whole, which changes its form.

use mirscope_amdgpu::Subtarget;

use super::candidates::candidates;
use super::graph::{Content, Graph, Link, MOVE_COST, NodeId};
use super::problem::Place;
use super::profile::Profile;
use super::spill::{add, try_to_add};

/// Never raises what the peaks of the two files take together.
pub fn choose(graph: &mut Graph, subtarget: &Subtarget, limits: [u32; 2]) {
    if !graph.links.iter().any(|link| changes_file(graph, link)) {
        return;
    }
    let total = |graph: &Graph| {
        let [vgprs, agprs] = graph.peaks();
        subtarget.vector_total(vgprs, agprs)
    };
    let (before, peaks) = (total(graph), graph.peaks());
    let mut bold = graph.clone();
    save_moves(&mut bold, limits.map(|limit| limit.min(before)));
    if total(&bold) <= before {
        *graph = bold;
    } else {
        save_moves(graph, [0, 1].map(|file| peaks[file].min(limits[file])));
    }
}

fn changes_file(graph: &Graph, link: &Link) -> bool {
    let (from, to) = (graph.node(link.from).place, graph.node(link.to).place);
    from != to
        && from != Place::Away
        && to != Place::Away
        && graph.carried(link) == Content::Unknown
}

/// `room` is the pressure that each file may reach.
fn save_moves(graph: &mut Graph, room: [u32; 2]) {
    let mut excess = Place::FILES.map(|file| {
        let pressure = graph.pressure(|node| node.place == file).into_iter();
        Profile::new(pressure.map(|pressure| pressure - room[file as usize] as i32))
    });
    for to in [Place::Accumulator, Place::Main] {
        let from = to.other_file();
        let helps = |id: NodeId| graph.links_of(id).any(|link| changes_file(graph, link));
        let candidates = candidates(graph, Place::FILES.map(|file| file == from), to, helps);
        let mut order: Vec<_> =
            candidates.iter().map(|nodes| (graph.cost_of_placing(nodes, to), nodes)).collect();
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, candidate) in order.into_iter().filter(|(cost, _)| *cost < 0.0) {
            let nodes: Vec<_> =
                candidate.iter().copied().filter(|&id| graph.node(id).place == from).collect();
            if graph.cost_of_placing(&nodes, to) <= -MOVE_COST / 2.0
                && try_to_add(&mut excess[to as usize], graph, &nodes)
            {
                add(&mut excess[from as usize], graph, &nodes, -1);
                graph.set_place(&nodes, to, None);
            }
        }
    }
}
