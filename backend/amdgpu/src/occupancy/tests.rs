use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::Gpu;

fn kernel(gpu: Gpu, attributes: &[(&str, &str)], lds_bytes: u32) -> Resources {
    let function = FunctionLimits {
        calling_convention: CallingConvention::Kernel,
        is_hsa: true,
        attributes: attributes.iter().map(|&(key, value)| (key.into(), value.into())).collect(),
        lds_bytes,
    };
    Resources::new(gpu.into(), &function)
}

fn vgprs(vgpr: u32) -> RegisterCounts {
    RegisterCounts { vgpr, ..RegisterCounts::default() }
}

const FOUR_WAVES: (&str, &str) = ("amdgpu-flat-work-group-size", "1,256");

#[test]
fn eighteen_fewer_registers_give_a_second_wave() {
    let counts = RegisterCounts { sgpr: 30, vgpr: 255, agpr: 18 };
    let occupancy = kernel(Gpu::GFX942, &[FOUR_WAVES], 0).occupancy(counts);
    assert_eq!((occupancy.waves, occupancy.limiters), (1, vec![Limiter::Vgprs]));
    let reductions = vec![Reduction { limiter: Limiter::Vgprs, by: 18, to: 256 }];
    assert_eq!(occupancy.next, Some(NextStep { waves: 2, reductions }));
}

#[test]
fn gfx908_counts_the_larger_of_its_two_vector_files() {
    let counts = RegisterCounts { sgpr: 30, vgpr: 60, agpr: 64 };
    assert_eq!(kernel(Gpu::GFX908, &[FOUR_WAVES], 0).waves(counts), 4);
}

#[test]
fn two_limiters_must_both_shrink() {
    let occupancy = kernel(Gpu::GFX942, &[FOUR_WAVES], 32768).occupancy(vgprs(200));
    let reductions = vec![
        Reduction { limiter: Limiter::Vgprs, by: 32, to: 168 },
        Reduction { limiter: Limiter::Lds, by: 10923, to: 21845 },
    ];
    assert_eq!(occupancy.next, Some(NextStep { waves: 3, reductions }));
}

#[test]
fn a_requested_maximum_leaves_no_next_step() {
    let resources = kernel(Gpu::GFX942, &[FOUR_WAVES, ("amdgpu-waves-per-eu", "2,2")], 0);
    let expected = Occupancy { waves: 2, limiters: vec![Limiter::Attribute], next: None };
    assert_eq!(resources.occupancy(vgprs(10)), expected);
}

#[test]
fn whole_workgroups_can_leave_wave_slots_empty() {
    let resources = kernel(Gpu::GFX900, &[("amdgpu-flat-work-group-size", "1024,1024")], 0);
    let expected = Occupancy { waves: 8, limiters: vec![Limiter::WorkgroupSize], next: None };
    assert_eq!(resources.occupancy(vgprs(10)), expected);
}

#[test]
fn a_budget_names_what_sets_it() {
    let attributes = [FOUR_WAVES, ("amdgpu-waves-per-eu", "4"), ("amdgpu-agpr-alloc", "0")];
    let budget = kernel(Gpu::GFX942, &attributes, 0).budget();
    assert_eq!((budget.vgpr.registers, budget.agpr.registers), (128, 0));
    assert_eq!(budget.vector.reason, "amdgpu-waves-per-eu asks for 4 waves");
    assert_eq!(
        kernel(Gpu::GFX942, &[], 0).budget().vector.reason,
        "the default workgroup size of 1024 needs 4 waves on a SIMD"
    );
}

#[test]
fn steps_skip_wave_counts_that_no_register_count_gives() {
    let steps = kernel(Gpu::GFX1030, &[], 0).steps();
    let waves: Vec<u32> = steps.iter().map(|step| step.waves).collect();
    assert_eq!(waves, [4, 5, 6, 7, 8, 9, 10, 12, 16]);
}

fn any_resources() -> impl Strategy<Value = Resources> {
    let names = [
        "amdgpu-flat-work-group-size",
        "amdgpu-waves-per-eu",
        "amdgpu-num-vgpr",
        "amdgpu-num-sgpr",
        "amdgpu-agpr-alloc",
        "amdgpu-lds-size",
        "amdgpu-dynamic-vgpr-block-size",
    ];
    let number = || prop_oneof![0..34u32, 0..1100u32, any::<u32>(), Just(u32::MAX)];
    let value = prop_oneof![
        number().prop_map(|min| min.to_string()),
        (number(), number()).prop_map(|(min, max)| format!("{min},{max}")),
    ];
    let attributes = prop::collection::vec((prop::sample::select(names.to_vec()), value), 0..5);
    let gpu = prop::sample::select(Gpu::all().collect::<Vec<_>>());
    (gpu, attributes, prop_oneof![Just(0), 0..70_000u32]).prop_map(|(gpu, attributes, lds)| {
        let attributes: Vec<_> = attributes.iter().map(|(key, value)| (*key, &value[..])).collect();
        kernel(gpu, &attributes, lds)
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_next_step_is_reached_exactly_at_its_reductions(
        resources in any_resources(), sgpr in 0..110u32, vgpr in 0..600u32,
    ) {
        let vgpr = vgpr % (resources.hardware.addressable_vectors + 1);
        let counts = RegisterCounts { sgpr, vgpr, agpr: 0 };
        let occupancy = resources.occupancy(counts);
        prop_assert!(!occupancy.limiters.is_empty());
        let Some(next) = occupancy.next else { return Ok(()) };
        let waves_when_short_in = |short: Option<Limiter>| {
            let (mut resources, mut counts) = (resources.clone(), counts);
            for reduction in &next.reductions {
                let amount = reduction.to + u32::from(short == Some(reduction.limiter));
                match reduction.limiter {
                    Limiter::Vgprs => counts.vgpr = amount,
                    Limiter::Sgprs => counts.sgpr = amount,
                    _ => resources.requests.lds_bytes = amount,
                }
            }
            resources.waves(counts)
        };
        prop_assert!(next.waves > occupancy.waves);
        prop_assert_eq!(waves_when_short_in(None), next.waves);
        for reduction in &next.reductions {
            prop_assert!(waves_when_short_in(Some(reduction.limiter)) <= occupancy.waves);
        }
    }

    #[test]
    fn the_two_vector_budgets_fit_their_total(resources in any_resources()) {
        let Budget { vgpr, agpr, vector, .. } = resources.budget();
        if resources.subtarget.gpu.has_unified_vector_file() {
            prop_assert!(vgpr.registers + agpr.registers <= vector.registers);
        } else {
            prop_assert!(vgpr.registers.max(agpr.registers) <= vector.registers);
        }
    }
}
