//! `drapery bench`.

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use drapery::Schedule;
use drapery::formats::check_outputs;
use drapery::scene::{Case, Gpu, Timing, Workload, time_fog};
use serde_json::{Value, json};

use crate::run::{check_health, open_gpu, progress, require_extension};

const FRAMES: u32 = 120;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Name {
    Crowd,
    Mixed,
    Sheet,
    Avatars,
    Dressed,
    Jostle,
    Pile,
    Woven,
    Hang,
    Bones,
    Solids,
    Neural,
    Accuracy,
    Fog,
}

#[derive(Args)]
pub struct BenchArgs {
    /// The case to time [default: crowd, mixed, sheet and avatars]
    case: Option<Name>,
    /// Cloths, avatars or solids in the case [default: 12; mixed 200; bones 1000; solids 1; neural 1 to 1000]
    #[arg(long, value_name = "N")]
    cloths: Option<u32>,
    /// Vertices on a side of sheet, hang or pile; the most, for accuracy [default: 256; pile 316; accuracy 512]
    #[arg(long, value_name = "N")]
    side: Option<u32>,
    /// Frames to take the medians of
    #[arg(long, value_name = "N", default_value_t = FRAMES, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    frames: u32,
    /// Time one schedule alone
    #[arg(long, value_parser = ["tuned", "per-colour"])]
    schedule: Option<String>,
    /// For accuracy: also draw the results
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<std::path::PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn row(gpu: &Gpu, case: &str, schedule: &str, timing: &Timing) -> Value {
    json!({
        "case": case,
        "schedule": schedule,
        "adapter": gpu.name(),
        "particles": timing.particles,
        "substeps": timing.substeps,
        "dispatches": timing.dispatches,
        "gpu_ms": timing.gpu_ms,
        "host_ms": timing.host_ms,
        "wall_ms": timing.wall_ms,
        "slowest_second_ms": timing.slowest_second_ms,
        "gpu_bytes": timing.gpu_bytes,
        "strain_mean": timing.strain.mean,
        "strain_max": timing.strain.max,
    })
}

fn lower(value: impl std::fmt::Debug) -> String {
    format!("{value:?}").to_lowercase()
}

fn measure(args: &BenchArgs, name: Name, gpu: &Gpu) -> Result<Vec<(String, String, Timing)>> {
    let time = |label: &str, case: Case, schedule: Schedule| {
        let bar = progress(args.frames.into(), &format!("{} {label}", lower(name)));
        let timing = Workload::new(case, &gpu.device, schedule)?.time(gpu, args.frames, || bar.inc(1));
        check_health()?;
        Ok((lower(name), label.into(), timing?))
    };
    let case = match name {
        Name::Crowd => Case::Crowd(args.cloths.unwrap_or(12)),
        Name::Mixed => Case::Mixed(args.cloths.unwrap_or(200)),
        Name::Sheet => Case::Sheet(args.side.unwrap_or(256)),
        Name::Avatars => Case::Avatars(args.cloths.unwrap_or(12)),
        Name::Dressed => Case::Dressed(args.cloths.unwrap_or(12)),
        Name::Jostle => Case::Jostle(args.cloths.unwrap_or(12)),
        Name::Pile => Case::Pile(args.side.unwrap_or(316)),
        Name::Woven => Case::Woven(args.cloths.unwrap_or(12)),
        Name::Hang => Case::Hang(args.side.unwrap_or(256)),
        Name::Bones => Case::Bones(args.cloths.unwrap_or(1000)),
        Name::Solids => Case::Solids(args.cloths.unwrap_or(1)),
        Name::Neural => {
            let counts = args.cloths.map_or(vec![1, 10, 100, 1000], |count| vec![count]);
            let ways =
                counts.into_iter().flat_map(|count| [("neural", Case::Neural(count)), ("tuned", Case::Skirts(count))]);
            return ways.map(|(label, case)| time(label, case, Schedule::Tuned)).collect();
        }
        Name::Accuracy => bail!("accuracy is not timed as the other cases are"),
        Name::Fog => {
            let bar = progress(13 * u64::from(args.frames), "fog");
            let label = |fog: Option<drapery::render::Fog>| {
                fog.map_or("none".into(), |fog| format!("{} {}", lower(fog.stage), lower(fog.curve)))
            };
            return Ok(time_fog(gpu, args.frames, || bar.inc(1))?
                .into_iter()
                .map(|(fog, timing)| ("fog".into(), label(fog), timing))
                .collect());
        }
    };
    let schedules = [("tuned", Schedule::Tuned), ("per-colour", Schedule::PerColour)].into_iter();
    schedules
        .filter(|(label, _)| args.schedule.as_ref().is_none_or(|wanted| wanted == label))
        .map(|(label, schedule)| time(label, case, schedule))
        .collect()
}

pub fn run(args: &BenchArgs, adapter: Option<&str>) -> Result<()> {
    let names = args.case.map_or(vec![Name::Crowd, Name::Mixed, Name::Sheet, Name::Avatars], |name| vec![name]);
    let has_side = |name: &Name| matches!(name, Name::Sheet | Name::Pile | Name::Hang | Name::Accuracy);
    let misplaced = [
        ("--cloths", args.cloths.is_some() && names.iter().all(|name| has_side(name) || *name == Name::Fog)),
        ("--side", args.side.is_some() && !names.iter().any(has_side)),
        ("--schedule", args.schedule.is_some() && matches!(args.case, Some(Name::Fog | Name::Accuracy | Name::Neural))),
        ("--frames", args.frames != FRAMES && args.case == Some(Name::Accuracy)),
        ("--plot", args.plot.is_some() && args.case != Some(Name::Accuracy)),
    ];
    if let Some((flag, _)) = misplaced.iter().find(|entry| entry.1) {
        bail!("{flag} does not apply to {}; leave it out", lower(names[0]));
    }
    args.plot.iter().try_for_each(|plot| require_extension(plot, "svg", "a plot"))?;
    check_outputs(args.plot.as_slice(), &[])?;
    let gpu = open_gpu(adapter)?;
    if args.case == Some(Name::Accuracy) {
        return crate::accuracy::run(&gpu, args.side.unwrap_or(512), args.json, args.plot.as_deref());
    }
    let results = names.into_iter().map(|name| measure(args, name, &gpu)).collect::<Result<Vec<_>>>()?.concat();
    if args.json {
        return crate::print(format!(
            "{:#}",
            Value::from_iter(results.iter().map(|(case, schedule, timing)| row(&gpu, case, schedule, timing)))
        ));
    }
    crate::print(gpu.name())?;
    crate::print(
        "case     schedule              particles substeps dispatches    gpu ms   host ms   wall ms       MB  strain mean / max",
    )?;
    results.iter().try_for_each(|(case, schedule, timing)| {
        let Timing { particles, substeps, dispatches, host_ms, wall_ms, .. } = timing;
        let (gpu_ms, megabytes) = (timing.gpu_ms.map_or("-".into(), |ms| format!("{ms:.3}")), timing.gpu_bytes as f64 / 1e6);
        let (mean, max) = (100.0 * timing.strain.mean, 100.0 * timing.strain.max);
        crate::print(format!("{case:<9}{schedule:<21}{particles:>10}{substeps:>9}{dispatches:>11}{gpu_ms:>10}{host_ms:>10.3}{wall_ms:>10.3}{megabytes:>9.1}  {mean:.2}% / {max:.1}%"))
    })
}
